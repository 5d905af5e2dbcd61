// Package compile runs the compiler under limits of time and memory.
//
// CUE's evaluation cannot be cancelled, so the work is done by a second run of this program, which can be ended.
// Start at Definitions. This file is the parent's side, and child.go the child's.
package compile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/registry"
)

const (
	// Each file, CUE package or command has this long, and as long again for each MiB of definitions.
	timeLimit   = 5 * time.Second
	memoryLimit = 1 << 30
	// startLimit is how long the child has to read its files.
	startLimit = time.Minute
	// mostRuns bounds how often the child is started for one job.
	mostRuns = 3
)

// Job is one run of the compiler.
type Job struct {
	Paths []string
	// Base has the commands that the definitions may refer to.
	Base []*registry.Registry
	// Tools, if set, has the tools that the definitions may wrap.
	Tools map[string]compiler.Tool
	// Test runs the examples and tests the rules too.
	Test bool
}

// request is what the child reads from standard input.
type request struct {
	Job
	// Config, if set, has the one path read as a config instead.
	Config config.Use
	// Skip has the files and CUE folders whose evaluation passed a limit.
	Skip []string
}

// message is a line that the child writes. The last has a result or an error.
type message struct {
	// Path is being evaluated, and may take Limit. It is "" once all evaluation has ended.
	Path   string        `json:",omitempty"`
	Limit  time.Duration `json:",omitempty"`
	Result *result       `json:",omitempty"`
	Error  string        `json:",omitempty"`
}

type result struct {
	compiler.Report
	Config *config.Compiled `json:"config,omitempty"`
}

// Definitions compiles the definitions at the job's paths. Faults in them are in the report, and are no error.
func Definitions(ctx context.Context, job Job) (compiler.Report, error) {
	r, err := run(ctx, request{Job: job})
	return r.Report, err
}

// Config reads as much of a config file as a use needs. The config is nil if a diagnostic is an error.
func Config(ctx context.Context, path string, use config.Use) (*config.Compiled, compiler.Diagnostics, error) {
	if !isCUE(path) { // only CUE can fail to end
		r := readConfig(path, use)
		return r.Config, r.Diagnostics, nil
	}
	r, err := run(ctx, request{Job: Job{Paths: []string{path}}, Config: use})
	return r.Config, r.Diagnostics, err
}

func isCUE(path string) bool { return strings.EqualFold(filepath.Ext(path), ".cue") }

// run goes on without a file that passes a limit, so that a test reports the faults of the others too.
func run(ctx context.Context, req request) (result, error) {
	var diags compiler.Diagnostics
	for {
		r, stuck, err := runChild(ctx, req)
		if err != nil {
			return result{}, err
		}
		if stuck == "" && req.Skip == nil {
			return r, nil
		}
		diags = append(diags, r.Diagnostics...)
		if stuck == "" || !req.Test || len(req.Skip)+1 == mostRuns {
			return result{Report: compiler.Report{Diagnostics: diags.Sorted(), Scores: r.Scores}}, nil
		}
		req.Skip = append(req.Skip, stuck)
	}
}

// runChild starts the child once. If that passes a limit, stuck is the path that it was evaluating.
func runChild(ctx context.Context, req request) (_ result, stuck string, _ error) {
	limited, kill := context.WithCancel(ctx)
	defer kill()
	program, errProgram := os.Executable()
	child := exec.CommandContext(limited, program, childArgument)
	in, errIn := child.StdinPipe()
	out, errOut := child.StdoutPipe()
	errStart := child.Start()
	if err := errors.Join(errProgram, errIn, errOut, errStart); err != nil {
		return result{}, "", fmt.Errorf("cannot start the compiler: %w", err)
	}
	defer func() {
		kill()
		_ = child.Wait()
	}()
	_ = json.NewEncoder(in).Encode(req) // if the child has ended, reading shows it

	timer := time.AfterFunc(startLimit, kill)
	defer timer.Stop()
	messages := json.NewDecoder(out)
	var last message
	for {
		var m message
		err := messages.Decode(&m)
		switch {
		case ctx.Err() != nil:
			return result{}, "", exit.ErrSilent
		case m.Result != nil:
			return *m.Result, "", nil
		case m.Error != "":
			return result{}, "", fmt.Errorf("the compiler failed: %s", m.Error)
		case err != nil && last.Path == "":
			return result{}, "", errors.New("the compiler failed: it ended without a report")
		case err != nil:
			return overLimit(last), last.Path, nil
		case m.Path == "":
			timer.Stop() // rules have budgets of their own
		default:
			timer.Reset(m.Limit)
		}
		last = m
	}
}

func overLimit(last message) result {
	const advice = "look for a comprehension or a reference that does not end"
	text := fmt.Sprintf("evaluating this passed the limit of %s or of %d GiB; %s", last.Limit, memoryLimit>>30, advice)
	return failure(last.Path, "limit", text)
}

func failure(path, code, text string) result {
	d := compiler.Diagnostic{File: path, Severity: "error", Code: code, Message: text}
	return result{Report: compiler.Report{Diagnostics: compiler.Diagnostics{d}}}
}
