package config

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// Use is how much of a config is needed. The rest is not read, so its variables need not be set.
type Use int

// The uses of a config.
const (
	ForModels Use = iota + 1
	ForProviders
	ForServing
	ForLedger
	ForUsers
)

func (u Use) unread(keys []string) []string {
	read, few := map[Use][]string{ForModels: {"model", "budget", "ledger"}, ForLedger: {"ledger"}, ForUsers: {"ledger", "users"}}[u]
	if !few {
		return map[Use][]string{ForProviders: {"users", "groups", "auth"}}[u]
	}
	return slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(read, key) })
}

// Compiled is a config as plain data, which can pass between processes.
type Compiled struct {
	Settings  *value.Object
	Variables []gateway.Variable
}

// Compile returns the config in a file, or nil if a diagnostic is an error.
func Compile(file compiler.File, use Use) (*Compiled, compiler.Diagnostics) {
	var schema value.Object
	_ = json.Unmarshal(fileSchema, &schema) // a constant
	c := &Compiled{}
	var diags compiler.Diagnostics
	c.Settings, diags = compiler.ReadConfig(file, compiler.ConfigOptions{
		Schema: &schema,
		Ignore: use.unread(schema.Object("properties").Keys()),
		Variable: func(name, path string) (string, bool) {
			text, set := os.LookupEnv(name)
			if text != "" {
				c.Variables = append(c.Variables, gateway.Variable{Name: name, Path: path, Value: text})
			}
			return text, set
		},
		Check: func(settings *value.Object) (faults []compiler.ConfigFault) {
			config := (&Compiled{Settings: settings}).Config(file.Path)
			for _, f := range config.Faults(use == ForServing) {
				if use != ForUsers || !f.Warning && f.Code != "unknown-name" { // the groups were not read
					faults = append(faults, compiler.ConfigFault(f))
				}
			}
			if err := ledger.CheckAddress(config.Ledger); config.Ledger != "" && err != nil {
				faults = append(faults, compiler.ConfigFault{Path: "ledger", Code: "bad-value", Message: err.Error()})
			}
			return faults
		},
	})
	if c.Settings == nil {
		return nil, diags
	}
	return c, diags
}

// Config returns the settings of the file at path. The files that they name are taken from its folder.
func (c *Compiled) Config(path string) Config {
	var config Config
	_ = json.Unmarshal(value.Marshal(c.Settings), &config)          // it fits the schema
	address := cmp.Or(os.Getenv("CONDUCTOR_LEDGER"), config.Ledger) // it may have a password
	config.Variables = append(slices.Clone(c.Variables), gateway.Variable{Path: "ledger", Value: address})
	config.NeedsLock = config.LockFile != ""
	config.LockFile = cmp.Or(config.LockFile, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))+".lock")
	for _, file := range config.files() {
		if !filepath.IsAbs(*file) {
			*file = filepath.Join(filepath.Dir(path), *file)
		}
	}
	return config
}

func (c *Config) files() []*string {
	files := []*string{&c.LockFile}
	if tls := c.Server.TLS; tls != nil {
		files = append(files, &tls.CertFile, &tls.KeyFile)
	}
	for n, p := range c.Providers {
		if p.SpecFile() != "" {
			files = append(files, &c.Providers[n].SpecURL)
		}
		for i := range p.Defs {
			files = append(files, &p.Defs[i])
		}
	}
	return files
}

// Files returns the files and folders that the config names.
func (c Config) Files() []string {
	var paths []string
	for _, file := range c.files() {
		if *file != "" {
			paths = append(paths, *file)
		}
	}
	return paths
}
