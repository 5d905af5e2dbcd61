package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/compiler"
)

const schemaExamples = `  conductor schema > conductor.schema.json
  conductor schema --format cue > schema.cue && cue vet -c=false schema.cue defs/*.cue
  conductor schema config > config.schema.json`

func schemaCommand(*workspace.Workspace) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "schema",
		Short:   "Print the definition format, for editors and cue vet",
		Example: schemaExamples,
		Args:    arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if err := oneOf("format", format, "json", "cue"); err != nil {
				return err
			}
			schema := compiler.JSONSchema
			if format == "cue" {
				schema = compiler.CUESchema
			}
			_, err := fmt.Print(schema)
			return err
		},
	}
	cmd.Flags().StringVar(&format, "format", "json", "print json for JSON Schema, or cue")
	cmd.AddCommand(configSchemaCommand())
	return cmd
}

func configSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "config",
		Short: "Print the config's JSON Schema, for editors",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			out := console.Encoder(os.Stdout)
			out.SetIndent("", "  ")
			return out.Encode(config.Schema())
		},
	}
}
