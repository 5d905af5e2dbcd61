package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/files"
	"github.com/conductor/conductor/cmd/internal/scaffold"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

const nextSteps = `
Next, in %s:
  conductor check --strict
  conductor run list_hashtags --defs defs --set 'text=Off to #Oslo'
  conductor new my_command

With a model set up, store its answers for CI to replay:
  conductor check --record recordings
`

func initCommand(*workspace.Workspace) *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a starter project",
		Long: "Write two definitions, a schema for editors, a CI workflow and an MCP client's settings. " +
			"A file that exists is left as it is.",
		Args: arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error { return initProject(firstOr(args, ".")) },
	}
}

func initProject(dir string) error {
	project, err := scaffold.Init(dir, workspace.Version())
	for _, f := range project {
		if f.Existed {
			fmt.Println("kept ", f.Path, "(it exists)")
		} else {
			fmt.Println("wrote", f.Path)
		}
		if f.MissingServer != "" {
			fmt.Fprint(os.Stderr, "Add this server to it:\n", f.MissingServer)
		}
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, nextSteps, files.Resolve(dir))
	return nil
}
