package compile

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/rule"
)

const childArgument = "__compile"

// IsChild reports whether this process was started to compile, and so must call RunAsChild and exit.
func IsChild() bool { return len(os.Args) == 2 && os.Args[1] == childArgument }

// RunAsChild answers the request on standard input.
func RunAsChild(functions []rule.Function) error {
	var req request
	if err := json.NewDecoder(os.Stdin).Decode(&req); err != nil {
		return exit.Usagef("%s is for this program's own use", childArgument)
	}
	go exitWithParent()
	out := json.NewEncoder(os.Stdout)
	os.Stdout = os.Stderr // a user's function may print
	debug.SetMaxStack(memoryLimit / 4)
	evaluated := make(chan struct{})
	go guardMemory(evaluated)

	if req.Config != 0 {
		_ = out.Encode(message{Path: req.Paths[0], Limit: timeLimit})
		return out.Encode(message{Result: new(readConfig(req.Paths[0], req.Config))})
	}

	files, unread := compiler.Read(req.Paths...)
	files = slices.DeleteFunc(files, req.skips)
	limit := timeLimitFor(files)
	evaluating := func(path string) {
		_ = out.Encode(message{Path: path, Limit: limit})
		if path == "" {
			close(evaluated)
		}
	}
	options := compiler.Options{Base: req.Base, Tools: req.Tools, Functions: functions, Evaluating: evaluating}
	report, err := compileFiles(files, options, req.Test)
	if err != nil {
		return out.Encode(message{Error: err.Error()})
	}
	if unread.Errors() > 0 {
		report.Registry = nil
	}
	report.Diagnostics = append(unread, report.Diagnostics...).Sorted()
	return out.Encode(message{Result: &result{Report: report}})
}

func (req request) skips(f compiler.File) bool {
	return slices.Contains(req.Skip, f.Path) || isCUE(f.Path) && slices.Contains(req.Skip, filepath.Dir(f.Path))
}

func timeLimitFor(files []compiler.File) time.Duration {
	size := 0
	for _, f := range files {
		size += len(f.Data)
	}
	return timeLimit * time.Duration(1+size>>20)
}

func compileFiles(files []compiler.File, o compiler.Options, test bool) (report compiler.Report, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v; please report this, with the definitions", fault)
		}
	}()
	if test {
		return compiler.Check(context.Background(), files, o)
	}
	report.Registry, report.Diagnostics = compiler.Compile(files, o)
	return report, nil
}

func readConfig(path string, use config.Use) result {
	const largest = 4 << 20
	data, err := input.ReadUpTo(path, largest)
	if err != nil {
		return failure(path, "unreadable", err.Error()+"; name the config with --config or CONDUCTOR_CONFIG")
	}
	compiled, diags := config.Compile(compiler.File{Path: path, Data: data}, use)
	return result{Report: compiler.Report{Diagnostics: diags}, Config: compiled}
}

// exitWithParent relies on the parent keeping standard input open for as long as it lives.
func exitWithParent() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(1)
}

func guardMemory(until <-chan struct{}) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	ticks := time.Tick(20 * time.Millisecond)
	for {
		select {
		case <-until:
			return
		case <-ticks:
			metrics.Read(heap)
			if heap[0].Value.Uint64() > memoryLimit {
				os.Exit(1)
			}
		}
	}
}
