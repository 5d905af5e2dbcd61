package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/recording"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

func recordingsCommand(*workspace.Workspace) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "recordings",
		Short: "Work with recorded model answers",
		RunE: func(*cobra.Command, []string) error {
			return exit.Usagef("usage: conductor recordings import DIR FILE")
		},
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "import DIR FILE",
		Short: "Record the replies to exported requests",
		Long: "Record in DIR the replies to the requests that --replay DIR --export wrote.\n" +
			"FILE is in the format of OpenAI's batch output, or - for standard input.",
		Args: arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			done, err := recording.Import(cmd.Context(), args[0], args[1], os.Stderr)
			if err != nil {
				return err
			}
			if done == (recording.Imported{}) {
				return fmt.Errorf("%s has no lines; if the whole batch failed, its error file says why", args[1])
			}
			fmt.Printf("imported %d, already recorded %d, failed %d\n", done.Added, done.Known, done.Failed)
			if done.Failed > 0 {
				return fmt.Errorf("%s gave no answer; export again to ask for what is still missing",
					console.Count(done.Failed, "line"))
			}
			return nil
		},
	})
	return cmd
}

// declareRecording gives the flags to each subcommand that asks a model for its user. The others, such as hook, do not
// read the variables either.
func declareRecording(root *cobra.Command, w *workspace.Workspace) {
	var f recordingFlags
	for _, cmd := range append(slices.Clone(root.Commands()), root) {
		serves := cmd.Name() == "mcp" || cmd.Name() == "serve"
		ends := cmd == root || slices.Contains([]string{"run", "verify", "route", "plan", "eval", "check"}, cmd.Name())
		if !serves && !ends {
			continue
		}
		flags := cmd.Flags()
		flags.StringVar(&f.record, "record", "",
			"store the model's answers in `DIR`, and reuse those that it has (default $CONDUCTOR_RECORD)")
		flags.StringVar(&f.replay, "replay", "",
			"answer from the recordings in `DIR`, and ask no model (default $CONDUCTOR_REPLAY)")
		if ends {
			flags.StringVar(&f.export, "export", "",
				"with --replay, write the missing requests to `FILE` in OpenAI's batch format")
		}
		cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
			w.Recordings, err = f.open(cmd)
			return err
		}
	}
}

type recordingFlags struct{ record, replay, export string }

// open returns nil if nothing is to be recorded or replayed.
func (f recordingFlags) open(cmd *cobra.Command) (*recording.Folder, error) {
	given := cmd.Flags().Changed("record") || cmd.Flags().Changed("replay")
	if !given {
		f.record, f.replay = os.Getenv("CONDUCTOR_RECORD"), os.Getenv("CONDUCTOR_REPLAY")
	}
	dir := cmp.Or(f.record, f.replay)
	switch {
	case given && dir == "": // as from an unset variable, which must not lead to a paid call
		return nil, exit.Usagef("--record and --replay need the name of a folder")
	case f.record != "" && f.replay != "":
		return nil, exit.Usagef("give only one of --record and --replay, or of CONDUCTOR_RECORD and CONDUCTOR_REPLAY")
	case f.export != "" && f.replay == "":
		return nil, exit.Usagef("--export goes with --replay DIR")
	case dir == "":
		return nil, nil
	}
	return recording.Open(recording.Options{
		Dir: dir, Replay: f.replay != "", Export: f.export, Shared: cmd.Name() == "serve",
	})
}
