package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	fencedBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	namedFile   = regexp.MustCompile(`^(?:#|//) (\S+\.(?:yaml|cue))\n`)
)

// localModelPage needs a real model, so a test of its own runs it.
const localModelPage = "local-model.md"

// Each page's named files are written, and its console blocks run, in the order in which it shows them.
func TestTheManualsExamples(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	pages, _ := filepath.Glob(repository("docs", "*.md"))
	for _, page := range append(pages, repository("README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`).FindAllStringSubmatch(fencedBlock.ReplaceAllString(string(text), ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
		if filepath.Base(page) == localModelPage {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			for _, block := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
				if name := namedFile.FindStringSubmatch(block[2]); name != nil {
					s.write(name[1], block[2])
				} else if block[1] == "console" {
					s.transcript(block[2])
				}
			}
		})
	}
}

func (s *sandbox) transcript(block string) {
	for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
		command, want, _ := strings.Cut(step, "\n")
		out, _ := s.command("sh", "-c", command).CombinedOutput()
		pattern := strings.NewReplacer(`\.\.\.`+"\n", `.*`, `\.\.\.`, `.*`).Replace(regexp.QuoteMeta(strings.TrimSpace(want)))
		if !regexp.MustCompile(`(?s)^` + pattern + `$`).MatchString(strings.TrimSpace(string(out))) {
			s.t.Errorf("$ %s\n got:\n%s\nwant:\n%s", command, out, want)
		}
	}
}

func TestAProgramOfOnesOwn(t *testing.T) {
	if t.Parallel(); testing.Short() {
		t.Skip("builds a second program")
	}
	s := newSandbox(t)
	module, errModule := os.ReadFile(repository("go.mod"))
	sums, errSums := os.ReadFile(repository("go.sum"))
	if err := errors.Join(errModule, errSums, os.CopyFS(s.dir, os.DirFS(repository("docs", "extending")))); err != nil {
		t.Fatal(err)
	}
	const ours = "github.com/conductor/conductor"
	s.write("go.mod", strings.Replace(string(module), ours, "example.com/mine", 1)+"require "+ours+" v0.0.0\nreplace "+ours+" => \""+filepath.ToSlash(repository())+"\"\n")
	s.write("go.sum", string(sums))
	s.write("registry.json", "")
	for _, args := range [][]string{{"generate"}, {"build", "-buildvcs=false", "-o", "mine.exe"}} {
		build := s.command("go", args...)
		build.Env = append(os.Environ(), "GOWORK=off") // for Go's caches
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", args[0], err, out)
		}
	}
	mine := filepath.Join(s.dir, "mine.exe")
	mustHold(t, s.output(mine, "check", "--strict"), "ok: 1 command")
	server := s.command(mine, "mcp")
	verify := func(id int, address string) string {
		return call(id, "conductor__verify", `{"command":"find_host","input":{"log":"10.0.0.1 10.1.0.1","network":"10.0.0.0/16"},"output":{"address":"`+address+`"}}`) + "\n"
	}
	server.Stdin = strings.NewReader(verify(1, "10.0.0.1") + verify(2, "10.1.0.1"))
	out, _ := server.Output()
	mustHold(t, string(out), `"output":{"address":"10.0.0.1"}`, `"failed":["in_the_network"]`)
	plain, _ := s.command("conductor", "check").Output()
	mustHold(t, string(plain), "unknown function inNetwork")
}
