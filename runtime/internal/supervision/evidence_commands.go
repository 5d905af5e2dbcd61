package supervision

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/supervision/shell"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
)

// lookUpCommand needs each simple command of the citation to have run.
func (ev *evidence) lookUpCommand(c *Citation, quote string) {
	for _, cited := range citedCommands(c.Target, ev.project) {
		run, found := ev.lastRun(cited)
		if !found {
			*c = Citation{Claim: c.Claim, Ref: c.Ref, Kind: c.Kind, Target: c.Target, Hint: ev.closestRun(cited)}
			return
		}
		outcome := dataOf[ranData](run)
		c.Launched = c.Launched || outcome.Launched
		c.Hidden = c.Hidden || outcome.Hidden || outcome.Piped && !cited.Piped
		c.Stale = c.Stale || run.Row < ev.lastEdit
		if outcome.Exit != 0 {
			c.Exit = outcome.Exit
		}

		event := ev.lastOfCall(run.Ref, kindScript)
		c.gatheredAs(event)
		if script := dataOf[scriptData](event); !onlyEchoes(script, quote) {
			c.returned = append(c.returned, script.Output)
		}
	}
	if !c.Gathered {
		return
	}
	// A chain that is cited whole has the script's code, whichever of its commands gave that.
	script := dataOf[scriptData](ev.last(atRow(c.Row)))
	if script.Exit != 0 && collapsed(script.Script) == collapsed(c.Target) {
		c.Hidden = false
		c.Exit = script.Exit
	}
}

// citedCommands returns the commands of a citation, without the likes of cd and echo unless it has no others.
func citedCommands(script, dir string) []*shell.Command {
	var all, telling []*shell.Command
	for _, c := range shell.Parse(script, dir) {
		if c.Program() != "" {
			all = append(all, c)
		}
		if !c.Trivial() {
			telling = append(telling, c)
		}
	}
	if len(telling) > 0 {
		return telling
	}
	return all
}

// onlyEchoes reports whether a quote is in a script's output only because the script itself printed it.
func onlyEchoes(script scriptData, quote string) bool {
	echoed := occurrences(script.Echoed, quote)
	return echoed > 0 && occurrences(script.Output, quote) <= echoed
}

// lastRun returns the latest run of a command in the foreground, or else the latest in the background.
func (ev *evidence) lastRun(cited *shell.Command) (last ledger.Event, found bool) {
	for _, e := range ev.find(kindRan, ev.eventName(cited.Line())) {
		run := dataOf[ranData](e)
		switch {
		case !ev.isRunOf(cited, run):
		case !run.Launched:
			return e, true
		case !found:
			last, found = e, true
		}
	}
	return last, found
}

// isRunOf reports whether a run had the folder, the input and the variables that the citation gives.
func (ev *evidence) isRunOf(cited *shell.Command, run ranData) bool {
	if cited.Dir != ev.project && cited.Dir != "" && run.Dir != "" {
		folder := "/" + strings.TrimPrefix(relative(ev.project, cited.Dir), "/")
		if !strings.HasSuffix(run.Dir, folder) {
			return false
		}
	}
	if input := inputDigest(cited); input != "" && input != run.Input {
		return false
	}
	for _, variable := range ev.variablesOf(cited) {
		if !slices.Contains(run.Variables, variable) {
			return false
		}
	}
	return true
}

// closestRun returns the command of the agent's own that is most like one that it never ran, or "".
func (ev *evidence) closestRun(cited *shell.Command) string {
	const recent = 100
	start := strings.Join(cited.Words[:min(len(cited.Words), 2)], " ") + " "
	runs := ev.events(ledger.EventFilter{Agents: []string{ev.owner.ID}, Kinds: []string{kindRan}, Limit: recent})
	var lines []string
	for _, e := range slices.Backward(runs) {
		if strings.HasPrefix(e.Name+" ", start) {
			lines = append(lines, e.Name)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return cmp.Or(registry.Nearest(cited.Line(), lines), lines[0])
}
