package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

// arguments accepts from least to most arguments, and shows the usage otherwise.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		takesJSON := strings.Contains(cmd.Use, "JSON") || strings.Contains(cmd.Use, "INPUT")
		switch {
		case len(args) < least:
			return exit.Usagef("an argument is missing; usage: %s", cmd.UseLine())
		case len(args) > most && takesJSON:
			return exit.Usagef("too many arguments; JSON needs quotes around it; usage: %s", cmd.UseLine())
		case len(args) > most:
			return exit.Usagef("too many arguments; `%s --help` lists the flags, such as --config FILE", cmd.CommandPath())
		}
		return nil
	}
}

// firstOr returns the first argument, or a default if there is none.
func firstOr(args []string, otherwise string) string {
	if len(args) == 0 {
		return otherwise
	}
	return args[0]
}

// oneOf checks that a flag has one of its values.
func oneOf(flag, given string, valid ...string) error {
	if slices.Contains(valid, given) {
		return nil
	}
	return exit.Usagef("--%s is %q; choose from %s", flag, given, strings.Join(valid, ", "))
}

// completeName has a shell complete the first argument with the name of a command.
func completeName(w *workspace.Workspace) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		rt, err := w.Runtime(cmd.Context())
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		var names []cobra.Completion
		for _, c := range rt.Commands() {
			names = append(names, cobra.CompletionWithDesc(c.Name, firstSentence(c.Description)))
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
