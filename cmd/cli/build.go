package cli

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/files"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/registry"
)

func buildCommand(w *workspace.Workspace) *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "build PATH... -o FILE",
		Short: "Check definitions and write them as a registry file",
		Long: "Check the definitions and write them as one registry file, which --defs loads without compiling. " +
			"The same definitions give the same bytes.",
		Args: arguments(1, math.MaxInt),
		RunE: func(cmd *cobra.Command, paths []string) error { return build(cmd.Context(), w, paths, output) },
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the registry to `FILE`, or - for standard output")
	return cmd
}

func build(ctx context.Context, w *workspace.Workspace, paths []string, output string) error {
	if output == "" {
		return exit.Usagef("name the file to write, as in: conductor build %s -o registry.json", paths[0])
	}
	former, _ := os.ReadFile(output)
	if len(bytes.TrimSpace(former)) > 0 && !bytes.Contains(former, []byte(`"`+registry.Format+`"`)) {
		return exit.Usagef("%s holds something other than a registry; remove it, or name another file", output)
	}
	w.DropBuiltIn(former) // a program that embeds the file must not build it against its former self
	report, err := w.Check(ctx, paths, w.Defs, nil)
	if err != nil {
		return err
	}
	console.Diagnostics(os.Stderr, report.Diagnostics)
	if report.Registry == nil {
		errs := console.Count(report.Diagnostics.Errors(), "error")
		return fmt.Errorf("%s was not written: the definitions have %s", output, errs)
	}
	return writeRegistry(report.Registry, output)
}

func writeRegistry(r *registry.Registry, path string) error {
	data, err := r.Encode()
	if err != nil {
		return err
	}
	if path == "-" {
		_, err := os.Stdout.Write(data)
		return err
	}
	if err := files.Replace(path, data); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "wrote %s to %s\n", console.Count(len(r.Commands), "command"), path)
	return nil
}
