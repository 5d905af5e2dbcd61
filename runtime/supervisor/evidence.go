package supervisor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/supervisor/internal/shell"
)

// inquiry looks up what one agent cites.
type inquiry struct {
	*hook
	subject *Agent
	own     []string
	// edited is the row of the last change by any of them.
	edited int64
}

func (h *hook) inquire(a *Agent) *inquiry {
	q := &inquiry{hook: h, subject: a, own: h.lineage(a)}
	for _, id := range q.own {
		q.edited = max(q.edited, h.last(ledger.EventFilter{Agents: []string{id}, Kinds: []string{fileChanged}}).Row)
	}
	return q
}

// find returns the agents' latest events of a name, the newest first.
func (q *inquiry) find(kind, name string) []ledger.Event {
	const most = 50
	if name == "" {
		return nil
	}
	events := q.events(ledger.EventFilter{Kinds: []string{kind}, Name: name, Agents: q.own, After: q.subject.firstRow, Limit: most})
	slices.Reverse(events)
	return events
}

func (c *Citation) from(e ledger.Event) {
	c.Gathered, c.Agent, c.Time, c.Row = true, e.Agent, e.Time, e.Row
}

// check looks up a claim's evidence, and its quote in that.
func (q *inquiry) check(claim *CheckedClaim) {
	claim.Quoted = claim.Quote == ""
	for _, ref := range claim.Evidence {
		c := Citation{Claim: claim.ID, Ref: ref}
		c.Kind, c.Target, _ = strings.Cut(ref, ":")
		switch c.Target = strings.TrimSpace(c.Target); c.Kind {
		case "file":
			q.file(&c, claim.Quote)
		case "cmd":
			q.command(&c, claim.Quote)
		case "url":
			q.text(&c, q.find(fetched, q.nameOf(plainURL(c.Target))))
		case "mcp":
			q.text(&c, slices.DeleteFunc(q.find(calledMCP, shortTool(c.Target)), func(e ledger.Event) bool {
				return !strings.HasSuffix("__"+dataOf[textData](e).Type, "__"+c.Target) && !strings.HasSuffix(dataOf[textData](e).Type, "_"+c.Target)
			}))
		case "decision":
			q.text(&c, q.events(ledger.EventFilter{Kinds: []string{decided}, Name: cmp.Or(c.Target, noAgent)}))
		case "claim":
			q.claim(&c)
		}
		claim.Quoted = claim.Quoted || anyQuotes(c.returned, claim.Quote)
		claim.Citations = append(claim.Citations, c)
	}
}

func anyQuotes(texts []string, quote string) bool {
	return slices.ContainsFunc(texts, func(t string) bool { return occurrences(t, quote) > 0 })
}

var colours = text.Pattern(`\x1b\[[0-9;]*[mK]`)

// occurrences counts a quote as whole words, whatever the spacing. What has been masked cannot be compared.
func occurrences(in, quote string) (count int) {
	if in, quote = collapsed(colours().ReplaceAllString(in, "")), collapsed(quote); quote == "" || strings.Contains(quote, redact.Mask) {
		return 0
	}
	joins := func(a, b rune) bool {
		return text.IsWordRune(a) && text.IsWordRune(b) && !text.Unspaced(a) && !text.Unspaced(b)
	}
	for at := 0; ; at++ {
		i := strings.Index(in[at:], quote)
		if i < 0 {
			return count
		}
		if at += i; !joins(text.RuneBefore(in, at), text.RuneAt(quote, 0)) && !joins(text.RuneBefore(quote, len(quote)), text.RuneAt(in, at+len(quote))) {
			count++
		}
	}
}

func (q *inquiry) text(c *Citation, events []ledger.Event) {
	for _, e := range slices.Backward(events) {
		if d := dataOf[textData](e); d.Failed {
			c.Hint = "it failed"
		} else {
			c.from(e)
			c.returned = append(c.returned, d.Text)
		}
	}
}

func (q *inquiry) claim(c *Citation) {
	task, id, _ := strings.Cut(c.Target, "/")
	holder := q.holder(cmp.Or(task, noAgent), q.own)
	if holder == nil || holder.Report == nil {
		return
	}
	for _, cited := range holder.Report.Claims {
		if cited.ID == id {
			c.from(ledger.Event{Agent: holder.ID, Time: holder.Ended, Row: holder.reportRow})
			c.Label, c.returned = cited.Label, []string{cited.Text, cited.Quote}
			c.Stale = holder.State.Live() || slices.ContainsFunc(cited.Citations, func(below Citation) bool {
				if below.Kind == "file" {
					path, _, _ := q.fileOf(below.Target)
					return slices.ContainsFunc(q.find(fileChanged, path), func(e ledger.Event) bool { return e.Row > holder.reportRow })
				}
				return (below.Kind == "cmd" || below.Kind == "claim") && q.edited > holder.reportRow
			})
		}
	}
}

// command needs each simple command of the citation to have run. Of several runs, the last counts.
func (q *inquiry) command(c *Citation, quote string) {
	cited := slices.DeleteFunc(shell.Parse(c.Target, q.project), func(one *shell.Command) bool { return one.Program() == "" })
	if telling := slices.DeleteFunc(slices.Clone(cited), (*shell.Command).Trivial); len(telling) > 0 {
		cited = telling
	}
	for _, one := range cited {
		// A folder, a variable or an input that the citation gives must be the run's too.
		runs := slices.DeleteFunc(q.find(ran, q.nameOf(one.Line())), func(e ledger.Event) bool {
			d := dataOf[ranData](e)
			return one.Dir != q.project && one.Dir != "" && d.Dir != "" && !strings.HasSuffix(d.Dir, "/"+strings.TrimPrefix(relative(q.project, one.Dir), "/")) ||
				inputOf(one) != "" && inputOf(one) != d.Input || slices.ContainsFunc(q.variablesOf(one), func(v string) bool { return !slices.Contains(d.Variables, v) })
		})
		if len(runs) == 0 {
			*c = Citation{Claim: c.Claim, Ref: c.Ref, Kind: c.Kind, Target: c.Target, Hint: q.likest(one)}
			return
		}
		last := runs[max(0, slices.IndexFunc(runs, func(e ledger.Event) bool { return !dataOf[ranData](e).Launched }))]
		event := q.last(ledger.EventFilter{Ref: last.Ref, Kinds: []string{scripted}})
		d, script := dataOf[ranData](last), dataOf[scriptData](event)
		c.from(event)
		c.Launched, c.Hidden, c.Exit, c.Stale = c.Launched || d.Launched, c.Hidden || d.Hidden || d.Piped && !one.Piped, cmp.Or(d.Exit, c.Exit), c.Stale || last.Row < q.edited
		if echoed := occurrences(script.Echoed, quote); echoed == 0 || occurrences(script.Output, quote) > echoed {
			c.returned = append(c.returned, script.Output)
		}
	}
	// A chain that is cited whole has the script's code, whichever of its commands gave that.
	if script := dataOf[scriptData](q.last(ledger.EventFilter{After: c.Row - 1, Before: c.Row + 1})); c.Gathered && script.Exit != 0 && collapsed(script.Script) == collapsed(c.Target) {
		c.Hidden, c.Exit = false, script.Exit
	}
}

func (q *inquiry) likest(cited *shell.Command) string {
	const recent = 100
	var lines []string
	for _, e := range slices.Backward(q.events(ledger.EventFilter{Agents: q.own[:1], Kinds: []string{ran}, Limit: recent})) {
		if strings.HasPrefix(e.Name+" ", strings.Join(cited.Words[:min(len(cited.Words), 2)], " ")+" ") {
			lines = append(lines, e.Name)
		}
	}
	return cmp.Or(registry.Nearest(cited.Line(), lines), append(lines, "")[0])
}
