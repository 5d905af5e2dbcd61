// Package sandbox runs allowed programs under bubblewrap, and in no other way.
package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// Options is what a sandbox may run and use.
type Options struct {
	// Programs are names or absolute paths.
	Programs []string
	// ReadOnly has further folders to show, and Private the files and folders to hide.
	ReadOnly, Private []string
	Time              time.Duration
	// Memory bounds the processes, and the work folder too. Output is for each of the two streams. Both are in bytes.
	Memory, Output int64
}

const (
	workFolder = "/work"
	searchPath = "/usr/local/bin:/usr/bin:/bin"
	atOnce     = 8
)

// job is one run.
type job struct {
	command, environment []string
	workdir, stdin       string
	time                 time.Duration
}

type outcome struct {
	ExitCode int    `json:"exitCode"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	// Limit is the one that ended the run.
	Limit string `json:"limit,omitempty"`
}

const inputSchema = `{"type": "object", "additionalProperties": false, "required": ["command"], "properties": {
	"command": {"type": "array", "minItems": 1, "maxItems": 1000, "items": {"type": "string"}, "description": "The program and its arguments. No shell reads them."},
	"workdir": {"type": "string", "description": "A folder within /work to start in."},
	"environment": {"type": "object", "maxProperties": 100, "additionalProperties": {"type": "string"}},
	"timeoutSeconds": {"type": "number", "exclusiveMinimum": 0, "description": "At most %g."},
	"stdin": {"type": "string"}}}`

const outputSchema = `{"type": "object", "required": ["exitCode", "stdout", "stderr"], "properties": {
	"exitCode": {"type": "integer"}, "stdout": {"type": "string"}, "stderr": {"type": "string"}, "limit": {"enum": ["time", "memory", "output", "processes"]}}}`

// Load makes a trial run, so that a machine that cannot confine a program offers no tool.
func (o Options) Load(ctx context.Context) (set toolset.Set, _ error) {
	paths := map[string]string{}
	for _, name := range o.Programs {
		if paths[name] = o.find(name); paths[name] == "" {
			return set, fmt.Errorf("the program %s is not in %s or under readOnlyPaths; install it, or mend allow_commands", name, searchPath)
		}
	}
	if trial, err := o.run(ctx, job{command: []string{o.find("true")}, workdir: workFolder, time: time.Minute}); err != nil || trial.ExitCode != 0 {
		return set, cmp.Or(err, fmt.Errorf("bubblewrap cannot confine a program here: %s", trial.Stderr))
	}
	t, turns := toolset.Tool{Name: "sandbox_exec", Input: &value.Object{}, Output: &value.Object{}, Description: fmt.Sprintf(
		"Run a program with no network and %d MiB of memory. It can write only to /work, which starts empty at each call. The programs are: %s.", o.Memory>>20, strings.Join(o.Programs, ", "),
	)}, make(chan struct{}, atOnce)
	_, _ = t.Input.UnmarshalJSON(fmt.Appendf(nil, inputSchema, o.Time.Seconds())), t.Output.UnmarshalJSON([]byte(outputSchema)) // constants
	t.Run = func(ctx context.Context, arguments *value.Object) (json.RawMessage, error) {
		j, err := o.job(arguments, paths)
		if err != nil {
			return nil, err
		}
		select {
		case turns <- struct{}{}:
			defer func() { <-turns }()
		case <-ctx.Done():
			return nil, provider.Unsent("the sandbox was busy, so the program was not started")
		}
		ended, err := o.run(ctx, j)
		return toolset.Structured(wire.JSON(ended), ended.ExitCode != 0 || ended.Limit != ""), err
	}
	return toolset.Set{Description: "Programs in a sandbox.", Tools: []toolset.Tool{t}}, nil
}

// find returns the path of a program that the sandbox will show, or "".
func (o Options) find(name string) string {
	candidates := []string{name}
	if !filepath.IsAbs(name) {
		candidates = nil
		for _, folder := range filepath.SplitList(searchPath) {
			candidates = append(candidates, filepath.Join(folder, name))
		}
	}
	for _, path := range candidates {
		if _, err := exec.LookPath(path); err == nil && o.shows(path) {
			return path
		}
	}
	return ""
}

// The loader's variables would have another program run in place of the allowed one.
var variableName, loaderVariable = text.Pattern(`^[A-Za-z_]\w*$`), text.Pattern(`^(LD_|GCONV_PATH$)`)

func (o Options) job(arguments *value.Object, paths map[string]string) (job, error) {
	var given struct {
		Command        []string
		Workdir, Stdin string
		Environment    map[string]string
		TimeoutSeconds float64
	}
	if err := json.Unmarshal(value.Marshal(arguments), &given); err != nil {
		return job{}, toolset.Invalid(err.Error())
	}
	j := job{command: given.Command, stdin: given.Stdin, workdir: path.Clean(given.Workdir), time: o.Time}
	if given.TimeoutSeconds > 0 && given.TimeoutSeconds < o.Time.Seconds() {
		j.time = time.Duration(given.TimeoutSeconds * float64(time.Second))
	}
	if !path.IsAbs(j.workdir) {
		j.workdir = path.Join(workFolder, j.workdir)
	}
	for name, text := range given.Environment {
		if !variableName().MatchString(name) || loaderVariable().MatchString(name) {
			return j, toolset.Invalidf("environment cannot set %q", name)
		}
		j.environment = append(j.environment, "--setenv", name, text)
	}
	const longest = 100 << 10 // Linux takes no argument past 128 KiB
	switch words := slices.Concat(j.command, j.environment, []string{j.workdir}); {
	case paths[j.command[0]] == "":
		return j, toolset.Invalidf("%.100q is not an allowed program; command is a list that starts with one of: %s", j.command[0], strings.Join(o.Programs, ", "))
	case !within(j.workdir, workFolder):
		return j, toolset.Invalidf("workdir must be within %s", workFolder)
	case slices.ContainsFunc(words, func(word string) bool { return strings.ContainsRune(word, 0) || len(word) > longest }):
		return j, toolset.Invalidf("an argument or a variable has a NUL character, or more than %d KiB; pass it as stdin", longest>>10)
	}
	j.command[0] = paths[j.command[0]]
	return j, nil
}
