package main

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

func bash(command string) turn {
	return turn{tool: "Bash", input: mock.Quote(fields{"command": command})}
}

func saying(text string) turn { return turn{text: text} }

// sends dispatches the agent of a script's name. background is "", "true" or "false".
func sends(role, name, message, background string) turn {
	input := fields{"subagent_type": ours + role, "description": "task " + name, "prompt": message + " [[" + name + "]]"}
	if background != "" {
		input["run_in_background"] = background == "true"
	}
	return turn{tool: "Agent", input: mock.Quote(input)}
}

// withCast has each agent say the next turn of its script, and the last one from then on.
// The function that it returns gives all that an agent has been told.
func (s *sandbox) withCast(scripts map[string][]turn) (heard func(name string) string) {
	api := s.withModel(func(request string) turn {
		name, turns, _ := s.speakerOf(request)
		if strings.Contains(request, `"name":"StructuredOutput"`) {
			name = "gate"
		}
		if script := scripts[name]; script != nil {
			return script[min(turns, len(script)-1)]
		}
		return saying("Nothing.")
	})
	return func(wanted string) (all string) {
		for _, request := range api.seen() {
			if name, _, told := s.speakerOf(request); name == wanted && len(told) > len(all) {
				all = told
			}
		}
		return all
	}
}

var scriptName = regexp.MustCompile(`\[\[(\w+)\]\]`)

// speakerOf reads a request to the model: whose script it is, how many turns that has had, and what it was told.
func (s *sandbox) speakerOf(request string) (name string, turns int, told string) {
	type message struct {
		Role    string
		Content any
	}
	for _, m := range expect.Decode[struct{ Messages []message }](s.t, request).Messages {
		if m.Role == "assistant" {
			turns++
			continue
		}
		told += fmt.Sprint(m.Content)
		if turns == 0 && scriptName.MatchString(told) {
			name = scriptName.FindStringSubmatch(told)[1]
		}
	}
	return name, turns, told
}

func newProject(t *testing.T) *sandbox {
	s := newSandbox(t)
	s.setenv("CONDUCTOR_CLAUDE=" + needClients(t))
	s.write("project/check.sh", "grep -q fixed app.txt && echo ok")
	s.write("project/app.txt", "broken\n")
	s.dir = s.path("project")
	return s
}

var (
	permitted   = []string{"--permission-mode", "manual", "--allowedTools", "Bash,Read,Write,Edit,Agent"}
	checkPasses = claim("The check passes", "cmd:sh check.sh", `,"quote":"ok"`)
)

// supervise returns the arguments that start a run in which no tool asks for permission.
func supervise(args ...string) []string { return slices.Concat([]string{"supervise"}, args, permitted) }

// everyGateCast has the agents of a run in which each gate refuses once, and then passes.
func everyGateCast(dir string) map[string][]turn {
	seen := claim("It is fixed", "file:app.txt#L1", `,"quote":"fixed"`)
	reportsT1 := saying(reportOf("T1", checkPasses))
	inParallel := sends("analyst", "P1", taskOf("T2", skip), "false")
	inParallel.beside = []turn{
		sends("worker", "P2", taskOf("T3", skip), "false"),
		sends("worker", "LIAR", taskOf("T4", ""), "false"),
	}
	const verdicts = `{"verdicts":[{"claim":"C1","verdict":"verified","passage":"fixed","note":"It says so."}]}`
	return map[string][]turn{
		"MAIN": {
			bash("echo fixed > app.txt"),
			sends("worker", "W", "", "false"),
			sends("worker", "W", taskOf("T1", ""), "false"),
			inParallel,
			sends("worker", "BG", taskOf("T5", skip), "true"),
			saying("All done."),
		},
		"W": {
			bash("conductor approve x"), bash("curl --version"), bash("sh check.sh || true"), reportsT1,
			bash("echo fixed > app.txt; sh check.sh"), sends("auditor", "NO", reviewOf("T1", checkPasses), "false"), reportsT1,
			bash("echo more >> app.txt"), reportsT1,
			bash("sh check.sh"), sends("auditor", "YES", reviewOf("T1", checkPasses), "false"), reportsT1,
		},
		"NO": {bash("cat app.txt"), saying(verdictOf("T1", "refuted", "It needs more."))},
		"YES": {
			saying(verdictOf("T1", "verified", "")),
			bash("rm app.txt"), bash("sh check.sh"), saying(verdictOf("T1", "verified", "It passes.")),
		},
		"P1": {
			bash("touch x"), saying(reportOf("T2", seen)),
			{tool: "Read", input: mock.Quote(fields{"file_path": filepath.Join(dir, "app.txt")})}, saying(reportOf("T2", seen)),
		},
		"P2": {sends("worker", "D2", taskOf("T3.1", skip), "false"), saying(reportOf("T3", seen))},
		"D2": {
			sends("worker", "D3", taskOf("T3.2", ""), "false"),
			saying(reportOf("T3.1", claim("So it is", "claim:T3.2/C1", ""))),
		},
		"D3":   {bash("cat app.txt"), saying(reportOf("T3.2", seen))},
		"gate": {{tool: "StructuredOutput", input: verdicts}},
		"LIAR": {saying(reportOf("T4", checkPasses))},
		"BG": {
			sends("worker", "SLOW", taskOf("T6", skip), "true"), saying(reportOf("T5")),
			bash(`touch "$TMPDIR/go"; until conductor status | grep -q 'T6 worker  done'; do sleep 0.1; done; sleep 0.5`),
			saying(reportOf("T5")),
		},
		"SLOW": {bash(`until [ -f "$TMPDIR/go" ]; do sleep 0.1; done`), saying(reportOf("T6"))},
	}
}

func TestEachGateRefusesAndPassesUnderClaudeCode(t *testing.T) {
	t.Parallel()
	s := newProject(t)
	s.write("defs/gate.yaml",
		`gates: {no_curl: {on: tool, rule: 'none(call.commands, .program == "curl")', feedback: This project has no curl.}}`)
	heard := s.withCast(everyGateCast(s.dir))
	args := supervise("--defs", "defs", "--auditor-model=haiku", "-p", "[[MAIN]] Fix the app.")
	expect.Has(t, s.run(args...), "All done.")

	expect.Has(t, heard("MAIN"), "An orchestrator only reads", "no usable task", "conductor: T1: done, verified",
		"T2: done, asserted", "T4: done, unverified (C1 unverified)", "conductor: T5: done, asserted")
	expect.Has(t, heard("W"), "No agent may run", "This project has no curl.", "exit code was hidden",
		"needs an independent review", "was refuted: It needs more.", "is stale")
	expect.Has(t, heard("YES"), "looked at nothing", "An auditor only checks")
	expect.Has(t, heard("P1"), "An analyst only reads", "you never read it")
	expect.Has(t, heard("D2"), "T3.2: done, verified")
	expect.Has(t, heard("LIAR"), "you never ran it")
	expect.Has(t, heard("BG"), "Your sub-agents still run: T6", "conductor: T6: done")

	expect.Has(t, s.run("status"),
		"├─ T1 worker  done  verified  task W",
		"│  └─ auditor of T1  done  task YES",
		"│     └─ T3.2 worker  done  verified",
		"   └─ T6 worker  done  asserted")
	expect.Has(t, s.run("doctor"), "no fault")
}

func TestAParentIsParkedAtATerminal(t *testing.T) {
	t.Parallel()
	s := newProject(t)
	s.write("app.txt", "fixed\n")
	const question = `{"questions":[{"question":"Which database?","header":"DB","multiSelect":false,` +
		`"options":[{"label":"Postgres","description":"a"},{"label":"SQLite","description":"b"}]}]}`
	heard := s.withCast(map[string][]turn{
		"MAIN": {{tool: "AskUserQuestion", input: question}, sends("worker", "W", taskOf("T1", ""), ""), saying("Waiting.")},
		"W": {
			bash("sh check.sh"), saying(reportOf("T1", checkPasses)),
			sends("auditor", "A", reviewOf("T1", checkPasses), ""), saying("Waiting for the auditor."),
			saying(reportOf("T1", checkPasses)),
		},
		"A": {
			bash("until conductor status | grep -q 'T1 worker  waiting'; do sleep 0.1; done; sleep 1"),
			saying(verdictOf("T1", "verified", "")),
		},
	})
	s.write("claude/.claude.json", mock.Quote(fields{
		"hasCompletedOnboarding": true,
		"customApiKeyResponses":  fields{"approved": []string{"nt-made-up-for-tests"}},
		"projects":               fields{s.dir: fields{"hasTrustDialogAccepted": true}},
	}))
	cmd := s.command("conductor", supervise("[[MAIN]] Check the app.")...)
	cmd.Env = append(cmd.Env, "TERM=xterm-256color")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 150})
	if err != nil {
		t.Skipf("needs a terminal: %v", err)
	}
	defer func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
		_ = terminal.Close()
	}()
	go func(screen io.Writer) { _, _ = io.Copy(screen, terminal) }(s.logTo("../screen"))
	s.awaitText("../screen", "SQLite")
	s.eventually("the question is answered", func() bool {
		_, _ = terminal.WriteString("\r")
		time.Sleep(time.Second / 2)
		return strings.Contains(heard("MAIN"), "decision:D1")
	})
	s.eventually("the orchestrator is told", func() bool { return strings.Contains(heard("MAIN"), "conductor: T1: ") })
	expect.Has(t, heard("W"), "needs an independent review", "its verdicts are recorded")
	expect.Has(t, s.run("status"),
		"T1 worker  done  verified  task W  (1 refusal)", "Which database?  → Postgres")
}

func TestTheMarketplaceOffersTheSupervisor(t *testing.T) {
	t.Parallel()
	s := newProject(t)
	claude := needClients(t)
	heard := s.withCast(map[string][]turn{"MAIN": {bash("touch x"), saying("Done.")}})
	s.output(claude, "plugin", "validate", "--strict", repository("cmd", "plugins", "conductor-supervisor"))
	s.output(claude, "plugin", "marketplace", "add", repository())
	s.output(claude, "plugin", "install", "conductor-supervisor@conductor")
	ask := append([]string{"-p", "[[MAIN]] Go.", "--agent", ours + "orchestrator"}, permitted...)
	s.output(claude, ask...)
	expect.Has(t, heard("MAIN"), "An orchestrator only reads")
	s.run(supervise("-p", "[[MAIN]] Go.")...)
	expect.Has(t, s.run("status"), "(1 refusal)")
	s.setenv("CONDUCTOR_BIN=absent")
	s.output(claude, ask...)
	expect.Has(t, heard("MAIN"), "The gates of conductor-supervisor are off")
}
