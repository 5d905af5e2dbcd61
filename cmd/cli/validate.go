package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/value"
)

// validate prints what the TypeScript gateway's does, with a place after each message.
func (a *app) validate() *cobra.Command {
	return &cobra.Command{
		Use:   "validate [FILE]",
		Short: "Check the gateway's config, without starting anything",
		Args:  arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && args[0] != "" {
				a.configFile = args[0]
			}
			a.configFile = a.gatewayConfigPath()
			path, _ := filepath.Abs(a.configFile)
			fmt.Println("config:", path)

			var found validity
			c, err := a.loadConfig(cmd.Context(), config.ForServing, found.addDiagnostics)
			if err != nil && found.errors == nil {
				return err
			}
			if _, err := lockOf(c); err != nil {
				found.errors = append(found.errors, err.Error())
			}
			for i, p := range c.Providers {
				for _, fault := range a.providerFaults(cmd.Context(), p) {
					found.errors = append(found.errors, fmt.Sprintf("providers.%d.%s", i, fault))
				}
			}
			return found.print()
		},
	}
}

// providerFaults finds those that depend on this program's own providers and commands. Each starts with its key.
func (a *app) providerFaults(ctx context.Context, p gateway.ProviderConfig) (faults []string) {
	if p.Type == "custom" && a.Providers[p.Name] == nil {
		return []string{"name: this program has no Go provider of that name"}
	}
	if p.Type != "commands" {
		return nil
	}
	var settings struct{ Defs []string }
	_ = json.Unmarshal(p.Settings, &settings) // they fit the schema
	rt, err := a.runtimeWith(ctx, settings.Defs)
	if err != nil {
		return []string{"defs: " + err.Error()}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Grants)) {
		if _, err := rt.Command(name); err != nil {
			faults = append(faults, "grants: "+err.Error())
		}
	}
	return faults
}

type validity struct{ errors, warnings []string }

func (v *validity) addDiagnostics(diags compiler.Diagnostics) {
	for _, d := range diags {
		if d.Line > 0 {
			d.Message += fmt.Sprintf(" (%s:%d:%d)", d.File, d.Line, d.Column)
		}
		line := fmt.Sprintf("%s [%s]", oneLine(d.Message), d.Code)
		switch d.Severity {
		case "error":
			v.errors = append(v.errors, line)
		case "warning":
			v.warnings = append(v.warnings, line)
		}
	}
}

func (v *validity) print() (err error) {
	if v.errors == nil {
		fmt.Println("✔ valid")
	} else {
		fmt.Printf("✘ invalid (%s)\n", counted(len(v.errors), "error"))
		err = errFailed
	}
	for _, text := range v.errors {
		fmt.Println("  error:", value.Inert(text))
	}
	if v.warnings != nil {
		fmt.Printf("%s:\n", counted(len(v.warnings), "warning"))
	}
	for _, text := range v.warnings {
		fmt.Println("  warning:", text)
	}
	return err
}
