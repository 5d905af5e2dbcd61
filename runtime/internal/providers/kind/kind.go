// Package kind says what a type of provider must supply. Start at Kind; package providers says how to add one.
package kind

import (
	"log/slog"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/schema"
)

// Kind is one value of a provider's type in the config.
type Kind struct {
	Name string
	// Schema gives the type's own keys, with their descriptions and defaults. Make it with settings.NewSchema.
	Schema func() *schema.Schema
	// New returns a pointer to an empty struct, with a field for each of those keys.
	New func() Settings
	// Pinnable is set if someone other than the config's author writes the definitions, which a lock file then pins.
	Pinnable bool
}

// Settings is one provider's own keys, with the schema's defaults filled in.
type Settings interface {
	// Check adds the faults that the schema cannot state. path is the provider's, such as providers.0.
	Check(f *settings.Faults, path string)
	// Secrets says where the settings may hold credentials, which the gateway keeps out of replies and logs.
	Secrets() Secrets
	// Destination has the settings that decide what a call of a tool sends, and where to, by their keys.
	// An approval holds only while they stay the same.
	Destination(tool string) Destination
	// Provider makes the provider, which must not touch its source before it is run.
	Provider(env Env) (provider.Provider, error)
}

// Destination has values that encoding/json can write.
type Destination map[string]any

// TimeLimited is for Settings whose calls may take other than the usual minute.
type TimeLimited interface {
	CallTimeout() time.Duration
}

// Program is for Settings that start a program.
type Program interface {
	// MissingProgram returns why the program cannot start, if that shows without trying.
	MissingProgram() error
}

// Secrets is where a provider's settings may hold credentials.
type Secrets struct {
	// Values are known to be secrets.
	Values []string
	// Named has headers, variables and the like. Each is judged by its name and by how it looks.
	Named []map[string]string
	// Texts has URLs and command lines, which may have a secret in them.
	Texts []string
	// Address is the provider's URL. A part of its host is public, however random it looks.
	Address string
}

// Env is what the gateway gives a provider.
type Env struct {
	Log *slog.Logger
	// ListTimeout bounds connecting and listing.
	ListTimeout time.Duration
	// Version is the gateway's own.
	Version string
	// CacheDir may keep what was fetched. It is "" if nothing is to be kept.
	CacheDir string
	// Private has the files and folders that no tool may see.
	Private []string
	// Mask takes the credentials out of a text that is about to be cut, after which no one could find them.
	Mask func(text string) string
	// AddSecret must be told of each token that the provider fetches, before it is used.
	AddSecret func(token string)
	// Custom is the Go program's own provider of this name, if it has one.
	Custom provider.Provider
}
