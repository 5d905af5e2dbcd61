package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/value"
)

// validateCommand prints what the TypeScript gateway's does, with a place after each message.
func validateCommand(w *workspace.Workspace) *cobra.Command {
	return &cobra.Command{
		Use:   "validate [FILE]",
		Short: "Check the gateway's config, without starting anything",
		Args:  arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if file := firstOr(args, ""); file != "" {
				w.ConfigFile = file
			}
			w.UseGatewayConfig()
			path, _ := filepath.Abs(w.ConfigFile)
			fmt.Println("config:", path)

			diags, faults, err := w.Validate(cmd.Context())
			if err != nil {
				return err
			}
			return printValidity(append(messagesOf(diags, "error"), faults...), messagesOf(diags, "warning"))
		},
	}
}

func messagesOf(diags compiler.Diagnostics, severity string) (messages []string) {
	for _, d := range diags {
		if d.Severity != severity {
			continue
		}
		text := d.Message
		if d.Line > 0 {
			text += fmt.Sprintf(" (%s:%d:%d)", d.File, d.Line, d.Column)
		}
		messages = append(messages, fmt.Sprintf("%s [%s]", console.OneLine(text), d.Code))
	}
	return messages
}

func printValidity(errs, warnings []string) error {
	if len(errs) == 0 {
		fmt.Println("✔ valid")
	} else {
		fmt.Printf("✘ invalid (%s)\n", console.Count(len(errs), "error"))
	}
	for _, text := range errs {
		fmt.Println("  error:", value.Inert(text))
	}
	if len(warnings) > 0 {
		fmt.Printf("%s:\n", console.Count(len(warnings), "warning"))
	}
	for _, text := range warnings {
		fmt.Println("  warning:", text)
	}
	if len(errs) > 0 {
		return exit.ErrSilent
	}
	return nil
}
