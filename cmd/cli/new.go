package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/scaffold"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/compiler"
)

func newCommand(*workspace.Workspace) *cobra.Command {
	var d scaffold.Definition
	var dir string
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write one definition to start from",
		Args:  arguments(1, 1),
	}
	cmd.Flags().BoolVar(&d.Model, "model", false, "ask a model for the answer; the default is a pure expression")
	cmd.Flags().StringVar(&d.Format, "format", "yaml", "write yaml or cue")
	cmd.Flags().StringVar(&dir, "dir", "defs", "write into this `FOLDER`")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		d.Name = args[0]
		if err := errors.Join(oneOf("format", d.Format, "yaml", "cue"), compiler.CheckName(d.Name)); err != nil {
			return exit.Usage(err)
		}
		path, err := scaffold.New(dir, d)
		if err != nil {
			return err
		}
		fmt.Println("wrote", path)
		return nil
	}
	return cmd
}
