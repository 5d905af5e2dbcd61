package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/peer"
)

var (
	fencedBlock = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	namedFile   = regexp.MustCompile(`^(?:#|//) (\S+\.(?:yaml|cue))\n`)
	localLink   = regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)
)

// localModelPage needs a real model, so a test of its own runs it.
const localModelPage = "local-model.md"

type block struct{ language, text string }

func fencedBlocks(page string) []block {
	var blocks []block
	for _, match := range fencedBlock.FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, block{language: match[1], text: match[2]})
	}
	return blocks
}

// manual returns the text of each page, by its path.
func manual(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(repository("docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, repository("README.md")) {
		text, err := os.ReadFile(path)
		expect.NoError(t, err)
		pages[path] = string(text)
	}
	return pages
}

func TestTheManualsLinks(t *testing.T) {
	for path, page := range manual(t) {
		prose := fencedBlock.ReplaceAllString(page, "")
		for _, link := range localLink.FindAllStringSubmatch(prose, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), link[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

// sourcePath is a package that a command names, or a Go file with its folder.
var sourcePath = regexp.MustCompile("(?: \\./|`)((?:cmd|compiler|runtime)/[\\w/]+(?:\\.go)?)")

func TestTheManualsSourcePaths(t *testing.T) {
	for path, page := range manual(t) {
		if filepath.Base(path) == "changelog.md" { // it names what has gone
			continue
		}
		for _, named := range sourcePath.FindAllStringSubmatch(page, -1) {
			if _, err := os.Stat(repository(named[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

// Each page's named files are written, and its console blocks run, in the order in which it shows them.
func TestTheManualsExamples(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	for path, page := range manual(t) {
		if filepath.Base(path) == localModelPage {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			if filepath.Base(path) == "tutorial.md" { // as the page tells its reader to
				expect.NoError(t, os.CopyFS(s.dir, os.DirFS(repository("docs", "tutorial"))))
			}
			for _, b := range fencedBlocks(page) {
				if name := namedFile.FindStringSubmatch(b.text); name != nil {
					s.write(name[1], b.text)
				} else if b.language == "console" {
					s.transcript(b.text)
				}
			}
		})
	}
}

// transcript runs each line that starts with a prompt, and expects what follows it. There, ... stands for any text.
func (s *sandbox) transcript(text string) {
	ellipses := strings.NewReplacer(`\.\.\.`+"\n", `.*`, `\.\.\.`, `.*`)
	for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
		command, want, _ := strings.Cut(step, "\n")
		out, _ := s.command("sh", "-c", command).CombinedOutput()
		pattern := ellipses.Replace(regexp.QuoteMeta(strings.TrimSpace(want)))
		if !regexp.MustCompile(`(?s)^` + pattern + `$`).MatchString(strings.TrimSpace(string(out))) {
			s.t.Errorf("$ %s\n got:\n%s\nwant:\n%s", command, out, want)
		}
	}
}

// buildExtending builds the program of docs/extending as a module of its own, and returns its path.
func (s *sandbox) buildExtending() string {
	module, errModule := os.ReadFile(repository("go.mod"))
	sums, errSums := os.ReadFile(repository("go.sum"))
	errCopy := os.CopyFS(s.dir, os.DirFS(repository("docs", "extending")))
	expect.NoError(s.t, errors.Join(errModule, errSums, errCopy))
	const ours = "github.com/conductor/conductor"
	dependency := fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", ours, filepath.ToSlash(repository()))
	s.write("go.mod", strings.Replace(string(module), ours, "example.com/mine", 1)+dependency)
	s.write("go.sum", string(sums))
	s.write("registry.json", "")
	for _, args := range [][]string{{"generate"}, {"build", "-buildvcs=false", "-o", "mine.exe"}} {
		build := s.command("go", args...)
		build.Env = append(os.Environ(), "GOWORK=off") // for Go's caches
		if out, err := build.CombinedOutput(); err != nil {
			s.t.Fatalf("go %s: %v\n%s", args[0], err, out)
		}
	}
	return s.path("mine.exe")
}

func TestAProgramOfOnesOwn(t *testing.T) {
	t.Parallel()
	expect.Soak(t, "it links a second program twice")
	s := newSandbox(t)
	mine := s.buildExtending()
	expect.Has(t, s.output(mine, "check", "--strict"), "ok: 1 command")
	verify := func(address string) string {
		const subject = `"command":"find_host","input":{"log":"10.0.0.1 10.1.0.1","network":"10.0.0.0/16"}`
		server := s.command(mine, "mcp")
		arguments := fmt.Sprintf(`{%s,"output":{"address":%q}}`, subject, address)
		server.Stdin = strings.NewReader(peer.Call(1, "conductor__verify", arguments) + "\n")
		out, _ := server.Output()
		return string(out)
	}
	expect.Has(t, verify("10.0.0.1"), `"output":{"address":"10.0.0.1"}`)
	expect.Has(t, verify("10.1.0.1"), `"failed":["in_the_network"]`)
	expect.Has(t, s.result("check"), "unknown function inNetwork")
}
