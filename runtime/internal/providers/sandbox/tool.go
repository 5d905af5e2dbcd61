package sandbox

import (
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
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

const (
	workFolder = "/work"
	searchPath = "/usr/local/bin:/usr/bin:/bin"
	runsAtOnce = 8
)

// job is one run.
type job struct {
	command []string
	// environment has bubblewrap's options that set the variables.
	environment    []string
	workdir, stdin string
	time           time.Duration
}

type outcome struct {
	ExitCode int    `json:"exitCode"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	// Limit is the one that ended the run.
	Limit string `json:"limit,omitempty"`
}

const description = "Run a program with no network and %d MiB of memory. " +
	"It can write only to /work, which starts empty at each call. The programs are: %s."

const inputSchema = `{"type": "object", "additionalProperties": false, "required": ["command"], "properties": {
	"command": {
		"type": "array", "minItems": 1, "maxItems": 1000, "items": {"type": "string"},
		"description": "The program and its arguments. No shell reads them."
	},
	"workdir": {"type": "string", "description": "A folder within /work to start in."},
	"environment": {"type": "object", "maxProperties": 100, "additionalProperties": {"type": "string"}},
	"timeoutSeconds": {"type": "number", "exclusiveMinimum": 0, "description": "At most %d."},
	"stdin": {"type": "string"}
}}`

const outputSchema = `{"type": "object", "required": ["exitCode", "stdout", "stderr"], "properties": {
	"exitCode": {"type": "integer"},
	"stdout": {"type": "string"},
	"stderr": {"type": "string"},
	"limit": {"enum": ["time", "memory", "output", "processes"]}
}}`

// load makes a trial run, so that a machine that cannot confine a program offers no tool.
func (s sandbox) load(ctx context.Context) (toolset.Set, error) {
	paths := map[string]string{}
	for _, name := range s.Programs {
		paths[name] = s.find(name)
		if paths[name] == "" {
			const format = "the program %s is not in %s or under readOnlyPaths; install it, or mend allow_commands"
			return toolset.Set{}, fmt.Errorf(format, name, searchPath)
		}
	}
	trial, err := s.run(ctx, job{command: []string{s.find("true")}, workdir: workFolder, time: time.Minute})
	if err != nil {
		return toolset.Set{}, err
	}
	if trial.ExitCode != 0 {
		return toolset.Set{}, fmt.Errorf("bubblewrap cannot confine a program here: %s", trial.Stderr)
	}
	return toolset.Set{Description: "Programs in a sandbox.", Tools: []toolset.Tool{s.tool(paths)}}, nil
}

// tool is given the path of each allowed program.
func (s sandbox) tool(paths map[string]string) toolset.Tool {
	t := toolset.Tool{
		Name:        "sandbox_exec",
		Description: fmt.Sprintf(description, s.MemoryMB, strings.Join(s.Programs, ", ")),
		Input:       constant(fmt.Sprintf(inputSchema, s.TimeoutSeconds)),
		Output:      constant(outputSchema),
	}
	turns := make(chan struct{}, runsAtOnce)
	t.Run = func(ctx context.Context, arguments *value.Object) (json.RawMessage, error) {
		j, err := s.job(arguments, paths)
		if err != nil {
			return nil, err
		}
		select {
		case turns <- struct{}{}:
			defer func() { <-turns }()
		case <-ctx.Done():
			return nil, provider.Unsent("the sandbox was busy, so the program was not started")
		}
		ended, err := s.run(ctx, j)
		return toolset.Structured(value.Encode(ended), ended.ExitCode != 0 || ended.Limit != ""), err
	}
	return t
}

func constant(schema string) *value.Object {
	parsed, _ := value.Parse([]byte(schema))
	return parsed.(*value.Object)
}

// find returns the path of a program that the sandbox will show, or "".
func (s sandbox) find(name string) string {
	candidates := []string{name}
	if !filepath.IsAbs(name) {
		candidates = nil
		for _, folder := range filepath.SplitList(searchPath) {
			candidates = append(candidates, filepath.Join(folder, name))
		}
	}
	for _, path := range candidates {
		if _, err := exec.LookPath(path); err == nil && s.shows(path) {
			return path
		}
	}
	return ""
}

var (
	variableName = text.Pattern(`^[A-Za-z_]\w*$`)
	// The loader's variables would have another program run in place of the allowed one.
	loaderVariable = text.Pattern(`^(LD_|GCONV_PATH$)`)
)

// job reads a call's arguments, and refuses those that would lead out of what is allowed.
func (s sandbox) job(arguments *value.Object, paths map[string]string) (job, error) {
	var given struct {
		Command        []string
		Workdir, Stdin string
		Environment    map[string]string
		TimeoutSeconds float64
	}
	if err := json.Unmarshal(value.Marshal(arguments), &given); err != nil {
		return job{}, toolset.Invalidf("%v", err)
	}
	j := job{command: given.Command, stdin: given.Stdin, workdir: path.Clean(given.Workdir), time: s.runTime()}
	if given.TimeoutSeconds > 0 && given.TimeoutSeconds < j.time.Seconds() {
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
	switch {
	case paths[j.command[0]] == "":
		const format = "%.100q is not an allowed program; command is a list that starts with one of: %s"
		return j, toolset.Invalidf(format, j.command[0], strings.Join(s.Programs, ", "))
	case !within(j.workdir, workFolder):
		return j, toolset.Invalidf("workdir must be within %s", workFolder)
	case slices.ContainsFunc(slices.Concat(j.command, j.environment, []string{j.workdir}), cannotBePassed):
		const format = "an argument or a variable has a NUL character, or more than %d KiB; pass it as stdin"
		return j, toolset.Invalidf(format, longestArgument>>10)
	}
	j.command[0] = paths[j.command[0]]
	return j, nil
}

const longestArgument = 100 << 10 // Linux takes none past 128 KiB

func cannotBePassed(argument string) bool {
	return strings.ContainsRune(argument, 0) || len(argument) > longestArgument
}
