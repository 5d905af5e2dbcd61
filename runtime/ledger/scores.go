package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// RecentAttempts is how many of each command's attempts a score covers, unless all are asked for.
const RecentAttempts = 1000

// Rate is a share of trials, with its 95% Wilson interval.
type Rate struct {
	Count int     `json:"count"`
	Rate  float64 `json:"rate"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// NewRate returns the rate of count in trials. Of no trials, the interval is from 0 to 1.
func NewRate(count, trials int) Rate {
	if trials == 0 {
		return Rate{High: 1}
	}
	const z = 1.959964
	n := float64(trials)
	p := float64(count) / n
	centre := p + z*z/(2*n)
	spread := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	scale := 1 + z*z/n
	round := func(x float64) float64 { return math.Abs(math.Round(x*1e4) / 1e4) }
	return Rate{count, round(p), round((centre - spread) / scale), round((centre + spread) / scale)}
}

// Score is the record of one command on one model.
type Score struct {
	Command string `json:"command"`
	// Model is the first that a call asked, or "".
	Model string `json:"model"`
	// Runs counts the calls that ended in a verdict, and Errors those that a back end or a budget ended.
	Runs     int  `json:"runs"`
	Errors   int  `json:"errors"`
	FirstTry Rate `json:"firstTry"`
	Final    Rate `json:"final"`
	// CostUSD is the mean of a run, and nil if any is unknown.
	CostUSD  *float64 `json:"costUsd"`
	MedianMs float64  `json:"medianMs"`
	// Failing has the rules that refused the most answers.
	Failing []RuleCount `json:"failing"`
}

// RuleCount is how many answers a rule refused.
type RuleCount struct {
	Rule  string `json:"rule"`
	Count int    `json:"count"`
}

// Scores sums the calls that match up, by command and model. The filter's limit is for each command. Refused inputs,
// cancelled or unapproved calls and answers that were made elsewhere are left out.
func (l *Ledger) Scores(ctx context.Context, f Filter) ([]Score, error) {
	type key struct{ command, model string }
	unfinished := map[string]*callTally{}
	totals := map[key]*scoreTally{}
	err := l.eachByCommand(ctx, f, func(a Attempt) {
		call := unfinished[a.Call]
		if call == nil {
			call = &callTally{}
			unfinished[a.Call] = call
		}
		call.add(a)
		if !a.Final {
			return
		}
		delete(unfinished, a.Call)
		if a.Given || slices.Contains([]string{"invalid_input", "cancelled", "pending", "denied"}, a.Code) {
			return
		}
		k := key{a.Command, call.model}
		if totals[k] == nil {
			totals[k] = &scoreTally{failed: map[string]int{}}
		}
		totals[k].add(call, a)
	})
	scores := []Score{}
	for k, total := range totals {
		scores = append(scores, total.score(k.command, k.model))
	}
	slices.SortFunc(scores, func(a, b Score) int {
		return cmp.Or(strings.Compare(a.Command, b.Command), strings.Compare(a.Model, b.Model))
	})
	return scores, err
}

// callTally sums the attempts of one call.
type callTally struct {
	model    string
	attempts int
	latency  time.Duration
	cost     float64
	unpriced bool
	failed   []string
}

func (t *callTally) add(a Attempt) {
	if t.model == "" {
		t.model = a.Model
	}
	t.attempts++
	t.latency += a.Latency
	t.failed = append(t.failed, a.Failed...)
	if a.CostUSD == nil {
		t.unpriced = true
	} else {
		t.cost += *a.CostUSD
	}
}

// scoreTally sums the calls of one score.
type scoreTally struct {
	runs, errors       int
	firstTries, passes int
	cost               float64
	unpriced           bool
	latencies          []time.Duration
	failed             map[string]int
}

func (t *scoreTally) add(call *callTally, last Attempt) {
	if !last.OK && last.Code != "rejected" {
		t.errors++
		return
	}
	t.runs++
	if last.OK {
		t.passes++
	}
	if last.OK && call.attempts == 1 {
		t.firstTries++
	}
	t.cost += call.cost
	t.unpriced = t.unpriced || call.unpriced
	t.latencies = append(t.latencies, call.latency)
	for _, rule := range call.failed {
		t.failed[rule]++
	}
}

func (t *scoreTally) score(command, model string) Score {
	s := Score{
		Command:  command,
		Model:    model,
		Runs:     t.runs,
		Errors:   t.errors,
		FirstTry: NewRate(t.firstTries, t.runs),
		Final:    NewRate(t.passes, t.runs),
		Failing:  t.mostFailed(),
	}
	if t.runs == 0 {
		return s
	}
	slices.Sort(t.latencies)
	s.MedianMs = milliseconds(t.latencies[t.runs/2])
	if !t.unpriced {
		s.CostUSD = new(math.Round(t.cost/float64(t.runs)*1e9) / 1e9)
	}
	return s
}

func (t *scoreTally) mostFailed() []RuleCount {
	const most = 3
	counts := []RuleCount{}
	for rule, count := range t.failed {
		counts = append(counts, RuleCount{rule, count})
	}
	slices.SortFunc(counts, func(a, b RuleCount) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Rule, b.Rule)) })
	return counts[:min(len(counts), most)]
}

// Outcome is how one call ended.
type Outcome struct {
	Command string
	OK      bool
}

// Outcomes returns the latest verdicts on the calls of the commands, the newest first: at most limit of each.
func (l *Ledger) Outcomes(ctx context.Context, commands []string, limit int) ([]Outcome, error) {
	const statement = "SELECT id, ok FROM attempts WHERE command = ? AND final AND NOT given " +
		"AND code IN ('', 'rejected') ORDER BY id DESC LIMIT ?"
	l.flush()
	byRow := map[int64]Outcome{}
	for _, command := range commands {
		err := l.scan(ctx, statement, []any{command, limit}, func(rows *sql.Rows) error {
			var row int64
			var ok bool
			err := rows.Scan(&row, &ok)
			byRow[row] = Outcome{command, ok}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	var outcomes []Outcome
	for _, row := range slices.Backward(slices.Sorted(maps.Keys(byRow))) {
		outcomes = append(outcomes, byRow[row])
	}
	return outcomes, nil
}
