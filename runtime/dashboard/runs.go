package dashboard

import (
	"cmp"
	"slices"
	"time"

	"github.com/conductor/conductor/runtime/internal/supervision"
)

// runView is a run with its sums.
type runView struct {
	*supervision.Run
	Rows   []agentRow
	Claims map[string]int
	// Doubtful counts the agents whose result is unverified, and Active those that still run.
	Doubtful, Active, Refusals int
	Took                       time.Duration
	Tasks                      []taskView
}

// agentRow is a line of the timeline. From, Length and the Marks of its refusals are shares of the run.
type agentRow struct {
	*supervision.Agent
	From, Length float64
	Took         time.Duration
	Marks        []float64
}

type taskView struct {
	*supervision.Agent
	Traces []supervision.Trace
}

type agentView struct {
	taskView
	Run   *supervision.Run
	Steps []supervision.Step
	// Older is the row before which there may be more steps, or 0.
	Older int64
}

func viewOf(r *supervision.Run) runView {
	v := runView{Run: r, Claims: map[string]int{}}
	moments := []time.Time{r.Started, r.Ended}
	for a := range r.Agents() {
		v.count(a)
		moments = append(moments, a.Ended)
	}
	if v.Active > 0 {
		moments = append(moments, time.Now())
	}
	end := slices.MaxFunc(moments, time.Time.Compare)
	v.Took = end.Sub(r.Started)
	for a := range r.Agents() {
		v.Rows = append(v.Rows, v.rowOf(a, cmp.Or(a.Ended, end)))
	}
	return v
}

func (v *runView) count(a *supervision.Agent) {
	v.Refusals += len(a.Refusals)
	if a != v.Main && a.State.Live() {
		v.Active++
	}
	if a.Label == supervision.Unverified {
		v.Doubtful++
	}
	if a.Report != nil {
		for _, c := range a.Report.Claims {
			v.Claims[string(c.Label)]++
		}
	}
}

func (v *runView) rowOf(a *supervision.Agent, end time.Time) agentRow {
	const thinnest = 0.006
	row := agentRow{
		Agent:  a,
		From:   min(v.share(a.Started), 1-thinnest),
		Length: max(v.share(end)-v.share(a.Started), thinnest),
		Took:   max(0, end.Sub(a.Started)),
	}
	for _, refusal := range a.Refusals {
		row.Marks = append(row.Marks, v.share(refusal.Time))
	}
	return row
}

// share returns how far into the run a time is, from 0 to 1.
func (v *runView) share(t time.Time) float64 {
	whole := max(v.Took, time.Millisecond)
	return min(1, max(0, t.Sub(v.Started).Seconds()/whole.Seconds()))
}

func (v visit) runs() (string, any, error) {
	const recent = 20
	ids, err := supervision.RunIDs(v.Context(), v.Ledger, recent)
	if err != nil {
		return "", nil, err
	}
	var runs []runView
	for _, id := range ids {
		r, err := supervision.Load(v.Context(), v.Ledger, id)
		if err != nil {
			return "", nil, err
		}
		runs = append(runs, viewOf(r))
	}
	return "Runs", runs, nil
}

func (v visit) run() (string, any, error) {
	const mostTasks = 50
	r, err := supervision.Load(v.Context(), v.Ledger, v.PathValue("run"))
	if err != nil {
		return "", nil, err
	}
	view := viewOf(r)
	for a := range r.Agents() {
		if a.Task == nil || len(view.Tasks) == mostTasks {
			continue
		}
		traces, err := r.Traces(v.Context(), v.Ledger, a)
		if err != nil {
			return "", nil, err
		}
		view.Tasks = append(view.Tasks, taskView{a, traces})
	}
	return "Run " + cut(8, r.ID), view, nil
}

func (v visit) agent() (string, any, error) {
	const perPage = 100
	r, err := supervision.Load(v.Context(), v.Ledger, v.PathValue("run"))
	if err != nil {
		return "", nil, err
	}
	a := r.Agent(v.PathValue("agent"))
	if a == nil {
		return "", nil, errNotFound
	}
	traces, err := r.Traces(v.Context(), v.Ledger, a)
	if err != nil {
		return "", nil, err
	}
	steps, err := r.Steps(v.Context(), v.Ledger, a.ID, v.before(), perPage)
	view := agentView{taskView: taskView{a, traces}, Run: r, Steps: steps}
	if len(steps) == perPage {
		view.Older = steps[0].Row
	}
	return a.Name(), view, err
}
