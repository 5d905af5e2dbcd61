package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/compiler"
)

type checking struct {
	strict, survivors, watch bool
	format                   string
	tools                    map[string]compiler.Tool
}

func (a *app) check() *cobra.Command {
	var c checking
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Compile definitions and test their rules",
		Long: "Compile the definitions at each PATH (default defs), run their examples, and test their rules\n" +
			"on corrupted outputs. No model is asked. With PATH, --defs names commands that they may refer to.\n" +
			"With --config, its providers are started, and each wrapped tool is checked against its schemas.",
		RunE: func(cmd *cobra.Command, paths []string) error {
			uses := a.defs
			if len(paths) == 0 {
				paths, uses = uses, nil
			}
			if len(paths) == 0 {
				paths = []string{"defs"}
			}
			if err := oneOf("format", c.format, "text", "json", "github"); err != nil {
				return err
			}
			if a.configFile != "" {
				var err error
				if c.tools, err = a.upstreamTools(cmd.Context()); err != nil {
					return err
				}
			}
			if c.watch {
				return c.onEachChange(cmd.Context(), a, paths, uses)
			}
			return c.once(cmd.Context(), a, paths, uses)
		},
	}
	cmd.Flags().BoolVar(&c.strict, "strict", false, "make warnings errors")
	cmd.Flags().BoolVar(&c.survivors, "survivors", false, "show every corruption that passed, not only the first few")
	cmd.Flags().BoolVar(&c.watch, "watch", false, "check again whenever a definition changes")
	cmd.Flags().StringVar(&c.format, "format", "text", "print as text, json, or github for annotations in GitHub Actions")
	return cmd
}

func (c *checking) onEachChange(ctx context.Context, a *app, paths, uses []string) error {
	changes, err := watch(ctx, slices.Concat(paths, uses))
	if err != nil {
		return fmt.Errorf("cannot watch for changes: %w", err)
	}
	for open := true; open; _, open = <-changes {
		if err := c.once(ctx, a, paths, uses); err != nil && !errors.Is(err, errFailed) && ctx.Err() == nil {
			warnf("%v", err)
		}
		fmt.Fprintf(os.Stderr, "%s waiting for changes; Ctrl-C ends\n\n", time.Now().Format(time.TimeOnly))
	}
	return nil
}

func (c *checking) once(ctx context.Context, a *app, paths, uses []string) error {
	base, err := a.layers(ctx, uses, true)
	if err != nil {
		return err
	}
	report, err := compile(ctx, job{Paths: paths, Base: base, Tools: c.tools, Test: true})
	if err != nil {
		return err
	}
	if c.strict {
		report.Diagnostics = report.Diagnostics.Strict()
	}
	ok := report.Diagnostics.Errors() == 0
	switch c.format {
	case "json":
		err = printJSON(struct {
			OK          bool                 `json:"ok"`
			Diagnostics compiler.Diagnostics `json:"diagnostics"`
			Scores      []compiler.Score     `json:"scores"`
		}{ok, append(compiler.Diagnostics{}, report.Diagnostics...), append([]compiler.Score{}, report.Scores...)})
	case "github":
		for _, d := range report.Diagnostics {
			fmt.Print(d.GitHub())
		}
		_, err = fmt.Println(tally(report.Report))
	default:
		c.printScores(report.Scores)
		printText(os.Stdout, report.Diagnostics)
		_, err = fmt.Println(tally(report.Report))
	}
	if err == nil && !ok {
		return errFailed
	}
	return err
}

func (c *checking) printScores(scores []compiler.Score) {
	const few = 3
	for _, s := range scores {
		fmt.Printf("%s: %s, caught %d of %s\n", s.Command, counted(s.Examples, "example"), s.Caught, counted(s.Corruptions, "corruption"))
		if len(s.Skipped) > 0 {
			fmt.Printf("  skipped, as they need a model: %s\n", oneLine(strings.Join(s.Skipped, ", ")))
		}
		if s.LeftToJudge > 0 {
			fmt.Printf("  left to a judge: %s\n", counted(s.LeftToJudge, "more corruption"))
		}
		for i, survivor := range s.Survivors {
			if i == few && !c.survivors {
				fmt.Printf("  and %d more; --survivors shows them\n", len(s.Survivors)-few)
				break
			}
			fmt.Printf("  survived: %s\n", oneLine(survivor))
		}
	}
}

func tally(report compiler.Report) string {
	errs := report.Diagnostics.Errors()
	parts := []string{"ok: " + counted(len(report.Scores), "command")}
	if report.Registry != nil && report.Registry.Gates != nil {
		parts = append(parts, counted(len(report.Registry.Gates), "gate"))
	}
	if errs > 0 {
		parts = []string{"failed: " + counted(errs, "error")}
	}
	if warnings := len(report.Diagnostics) - errs; warnings > 0 {
		parts = append(parts, counted(warnings, "warning"))
	}
	return strings.Join(parts, ", ")
}

func printText(w io.Writer, diags compiler.Diagnostics) {
	for _, d := range diags {
		_, _ = fmt.Fprint(w, d)
	}
}
