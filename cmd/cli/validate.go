package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/value"
)

// validate prints what the TypeScript gateway's does, with a place after each message.
func (a *app) validate() *cobra.Command {
	return &cobra.Command{
		Use: "validate [FILE]", Short: "Check the gateway's config, without starting anything", Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			a.configFile = cmp.Or(append(args, "")[0], a.gatewayConfigPath())
			path, _ := filepath.Abs(a.configFile)
			fmt.Println("config:", path)
			found := map[string][]string{}
			c, err := a.loadConfig(cmd.Context(), config.ForServing, func(diags compiler.Diagnostics) {
				for _, d := range diags {
					if d.Line > 0 {
						d.Message += fmt.Sprintf(" (%s:%d:%d)", d.File, d.Line, d.Column)
					}
					found[d.Severity] = append(found[d.Severity], fmt.Sprintf("%s [%s]", oneLine(d.Message), d.Code))
				}
			})
			if err != nil && found["error"] == nil {
				return err
			}
			if _, err := lockOf(c); err != nil {
				found["error"] = append(found["error"], err.Error())
			}
			for i, p := range c.Providers {
				if p.Type == "custom" && a.Providers[p.Name] == nil {
					found["error"] = append(found["error"], fmt.Sprintf("providers.%d.name: this program has no Go provider of that name", i))
				} else if p.Type != "commands" {
					continue
				} else if rt, err := a.runtimeWith(cmd.Context(), p.Defs); err != nil {
					found["error"] = append(found["error"], fmt.Sprintf("providers.%d.defs: %v", i, err))
				} else {
					for _, name := range slices.Sorted(maps.Keys(p.Grants)) {
						if _, err := rt.Command(name); err != nil {
							found["error"] = append(found["error"], fmt.Sprintf("providers.%d.grants: %v", i, err))
						}
					}
				}
			}
			return printValidity(found["error"], found["warning"])
		},
	}
}

func printValidity(errors, warnings []string) (err error) {
	if errors == nil {
		fmt.Println("✔ valid")
	} else {
		fmt.Printf("✘ invalid (%s)\n", counted(len(errors), "error"))
		err = errFailed
	}
	for _, text := range errors {
		fmt.Println("  error:", value.Inert(text))
	}
	if warnings != nil {
		fmt.Printf("%s:\n", counted(len(warnings), "warning"))
	}
	for _, text := range warnings {
		fmt.Println("  warning:", text)
	}
	return err
}
