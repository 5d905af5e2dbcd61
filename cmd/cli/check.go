package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/watch"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/compiler"
)

func checkCommand(w *workspace.Workspace) *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Compile definitions and test their rules",
		Long: "Compile the definitions at each PATH (default defs), run their examples, and test their rules\n" +
			"on corrupted outputs. With PATH, --defs names commands that they may refer to.\n" +
			"No model is asked, but with --record or --replay the examples that need one go through the whole loop.\n" +
			"With --config, its providers are started, and each wrapped tool is checked against its schemas.",
		RunE: func(cmd *cobra.Command, paths []string) error { return f.run(cmd.Context(), w, paths) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.strict, "strict", false, "make warnings errors")
	flags.BoolVar(&f.survivors, "survivors", false, "show every corruption that passed, not only the first few")
	flags.BoolVar(&f.watch, "watch", false, "check again whenever a definition changes")
	flags.StringVar(&f.format, "format", "text", "print as text, json, or github for annotations in GitHub Actions")
	return cmd
}

type checkFlags struct {
	strict, survivors, watch bool
	format                   string
}

func (f *checkFlags) run(ctx context.Context, w *workspace.Workspace, paths []string) error {
	if err := oneOf("format", f.format, "text", "json", "github"); err != nil {
		return err
	}
	var uses []string
	switch {
	case len(paths) > 0:
		uses = w.Defs
	case len(w.Defs) > 0:
		paths = w.Defs
	default:
		paths = []string{"defs"}
	}
	var tools map[string]compiler.Tool
	if w.ConfigFile != "" {
		var err error
		tools, err = w.UpstreamTools(ctx)
		if err != nil {
			return err
		}
	}
	check := func() error {
		report, err := w.Check(ctx, paths, uses, tools)
		if err != nil {
			return err
		}
		return f.print(report)
	}
	if f.watch {
		return onEachChange(ctx, slices.Concat(paths, uses), check)
	}
	return check()
}

// onEachChange checks now, and again whenever what is at the paths changes.
func onEachChange(ctx context.Context, paths []string, check func() error) error {
	changes, err := watch.Changes(ctx, paths, workspace.Home())
	if err != nil {
		return fmt.Errorf("cannot watch for changes: %w", err)
	}
	checkAndWait := func() {
		err := check()
		if err != nil && !errors.Is(err, exit.ErrSilent) && ctx.Err() == nil {
			console.Warnf("%v", err)
		}
		fmt.Fprintf(os.Stderr, "%s waiting for changes; Ctrl-C ends\n\n", time.Now().Format(time.TimeOnly))
	}
	checkAndWait()
	for range changes {
		checkAndWait()
	}
	return nil
}

func (f *checkFlags) print(report compiler.Report) (err error) {
	if f.strict {
		report.Diagnostics = report.Diagnostics.Strict()
	}
	ok := report.Diagnostics.Errors() == 0
	switch f.format {
	case "json": // the lists are never null
		err = console.JSON(struct {
			OK          bool                 `json:"ok"`
			Diagnostics compiler.Diagnostics `json:"diagnostics"`
			Scores      []compiler.Score     `json:"scores"`
		}{ok, append(compiler.Diagnostics{}, report.Diagnostics...), append([]compiler.Score{}, report.Scores...)})
	case "github":
		for _, d := range report.Diagnostics {
			fmt.Print(d.GitHub())
		}
		_, err = fmt.Println(tally(report))
	default:
		for _, s := range report.Scores {
			f.printScore(s)
		}
		console.Diagnostics(os.Stdout, report.Diagnostics)
		_, err = fmt.Println(tally(report))
	}
	if err == nil && !ok {
		return exit.ErrSilent
	}
	return err
}

func (f *checkFlags) printScore(s compiler.Score) {
	const few = 3
	fmt.Printf("%s: %s, caught %d of %s\n",
		s.Command, console.Count(s.Examples, "example"), s.Caught, console.Count(s.Corruptions, "corruption"))
	if len(s.Skipped) > 0 {
		fmt.Printf("  skipped, as they need a model: %s\n", console.OneLine(strings.Join(s.Skipped, ", ")))
	}
	if s.WithModel > 0 {
		fmt.Printf("  passed with recorded answers: %s\n", console.Count(s.WithModel, "example"))
	}
	if s.LeftToJudge > 0 {
		fmt.Printf("  left to a model: %s\n", console.Count(s.LeftToJudge, "more corruption"))
	}
	for i, survivor := range s.Survivors {
		if i == few && !f.survivors {
			fmt.Printf("  and %d more; --survivors shows them\n", len(s.Survivors)-few)
			break
		}
		fmt.Printf("  survived: %s\n", console.OneLine(survivor))
	}
}

// tally is the report's last line.
func tally(report compiler.Report) string {
	errs := report.Diagnostics.Errors()
	text := "ok: " + console.Count(len(report.Scores), "command")
	if errs > 0 {
		text = "failed: " + console.Count(errs, "error")
	} else if report.Registry != nil && report.Registry.Gates != nil {
		text += ", " + console.Count(len(report.Registry.Gates), "gate")
	}
	if warnings := len(report.Diagnostics) - errs; warnings > 0 {
		text += ", " + console.Count(warnings, "warning")
	}
	return text
}
