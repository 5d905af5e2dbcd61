package main

import (
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

const numberDefinition = `commands:
  number:
    description: d
    input: {text: string}
    output: {n: int}
    run: {model: {prompt: %s}}
    verify: {in_text: 'grounded(output.n, input.text)'}
`

// comparing has six cases, and a model that is right only with the prompt "careful". Its kinds small and moody are not.
func comparing(t *testing.T) *sandbox {
	t.Helper()
	var moods atomic.Int64
	api := network.API(t, func(w http.ResponseWriter, r *http.Request) {
		request := mock.Body(r)
		n := regexp.MustCompile(`take (\d)`).FindStringSubmatch(request)[1]
		switch {
		case strings.Contains(request, `"small"`) && n == "1":
			n = "77"
		case !strings.Contains(request, "careful"), strings.Contains(request, `"moody"`) && n == "2" && moods.Add(1) == 1:
			n = "9"
		}
		_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}]}`, mock.Quote(`{"n":`+n+`}`))
	})
	s := newSandbox(t)
	s.write("home/config.yaml", fmt.Sprintf("model: {backend: openai, url: %q}", api.URL))
	s.write("defs/n.yaml", fmt.Sprintf(numberDefinition, "careful"))
	s.write("old.yaml", fmt.Sprintf(numberDefinition, "hasty"))
	var cases []string
	for n := 1; n <= 6; n++ {
		cases = append(cases, fmt.Sprintf(`{"input": {"text": "take %d, not 9"}, "output": {"n": %d}}`, n, n))
	}
	s.write("cases.json", "[\n"+strings.Join(cases, ",\n")+"]")
	return s
}

// evalNumber returns the exit code, and then all that was printed, with single spaces.
func (s *sandbox) evalNumber(flags string) string {
	cmd := s.command("conductor", strings.Fields("eval number --defs defs --cases cases.json "+flags)...)
	cmd.Stderr = nil
	out, _ := cmd.CombinedOutput()
	return fmt.Sprintf("exit %d: %s", cmd.ProcessState.ExitCode(), strings.Join(strings.Fields(string(out)), " "))
}

func TestEvalComparesVersionsAndModels(t *testing.T) {
	t.Parallel()
	s := comparing(t)
	expect.Has(t, s.evalNumber("--against old.yaml --min 1"), "exit 0", "old.yaml 6 0% (0-39) 6 = 100% (61-100)",
		"current is better than old.yaml (6 cases better, 0 worse, p = 0.031)", "6 wrong right {")
	expect.Has(t, s.evalNumber("--model big --model small"), "within noise of big", "in_text (", "1 right refused")
	expect.Has(t, s.evalNumber("--model small --json"), `"refusals":[{"answer":"{\"n\":77}","failed":["in_text"]`)
	expect.Has(t, s.evalNumber("--against old.yaml --model big --model small"), "within noise of old.yaml on small")
	expect.Has(t, s.evalNumber("--model moody --model big --repeat 3"), "in 5 of 6 cases", "2 2 right, 1 wrong right")
}

func TestEvalReadsAVersionFromGit(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("this needs git")
	}
	s := comparing(t)
	s.output("git", "init", "-q")
	s.output("git", "add", "defs")
	s.output("git", "-c", "user.name=a", "-c", "user.email=a@example.org", "commit", "-qm", "first")
	s.write("defs/n.yaml", s.read("old.yaml"))
	expect.Has(t, s.evalNumber("--against HEAD"), "current is worse than HEAD")
	expect.Has(t, s.evalNumber("--against nowhere"), "exit 2", "nowhere is no file or folder")
}

func TestEvalExitsWith1BeyondALimit(t *testing.T) {
	t.Parallel()
	s := comparing(t)
	s.write("base.json", s.run("eval", "number", "--defs", "defs", "--cases", "cases.json", "--json"))
	expect.Has(t, s.evalNumber("--baseline base.json --max-wrong 0"), "exit 0")
	expect.Has(t, s.evalNumber("--baseline base.json --model small"), "exit 1", "case 1 was right, and is refused")
	expect.Has(t, s.evalNumber("--baseline cases.json"), "exit 2", "not a report")
	expect.Has(t, s.evalNumber("--model small --min 90% --junit j.xml"), "exit 1", "5 of 6 right")
	expect.Has(t, s.read("j.xml"), `tests="7" failures="2"`)
	expect.Has(t, s.evalNumber("--model moody --max-wrong 10%"), "exit 1", "1 of 6 wrong")
	expect.Has(t, s.evalNumber("--html cases.json"), "exit 2", "a file of its own")
	s.write("cases.json", `[{"input": {"text": "take 1"}, "output": {"n": 2}}]`)
	expect.Has(t, s.evalNumber(""), "exit 2", "cases.json: case 1: number refuses the expected answer (in_text")
}
