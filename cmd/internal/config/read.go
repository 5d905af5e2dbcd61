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
	"github.com/conductor/conductor/runtime/schema"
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

// reads reports whether a top-level key is needed.
func (u Use) reads(key string) bool {
	switch u {
	case ForModels:
		return key == "model" || key == "budget" || key == "traces" || key == "ledger"
	case ForLedger:
		return key == "ledger"
	case ForUsers:
		return key == "ledger" || key == "users"
	case ForProviders:
		return key != "users" && key != "groups" && key != "auth"
	}
	return true
}

func (u Use) readsGateway() bool { return u != ForModels && u != ForLedger }

// shape returns what the reader holds a file to. Of the keys that are not read, it has only the names.
func (u Use) shape() *schema.Schema {
	described := ownSchema
	if u.readsGateway() {
		described = Schema
	}
	shapes := &value.Object{}
	for _, p := range described().Properties() {
		shape := &value.Object{}
		if u.reads(p.Name) {
			shape = shapeOf(p.Schema)
		}
		shapes.Set(p.Name, shape)
	}
	return schema.Of("type", "object", "properties", shapes)
}

// Compiled is a config as plain data, which can pass between processes.
type Compiled struct {
	Settings  *value.Object
	Variables []gateway.Variable
}

// Compile returns the config in a file, or nil if a diagnostic is an error.
func Compile(file compiler.File, use Use) (*Compiled, compiler.Diagnostics) {
	shape := use.shape()
	c := &Compiled{}
	settings, diags := compiler.ReadConfig(file, compiler.ConfigOptions{
		Schema:   shape,
		Ignore:   slices.DeleteFunc(shape.Names(), use.reads),
		Variable: c.lookUp,
		Check: func(settings *value.Object) []compiler.ConfigFault {
			return (&Compiled{Settings: settings}).Config(file.Path).faults(use)
		},
	})
	if settings == nil {
		return nil, diags
	}
	c.Settings = settings
	return c, diags
}

// lookUp returns a variable, and notes where it was used, since it may be a secret.
func (c *Compiled) lookUp(name, path string) (string, bool) {
	text, set := os.LookupEnv(name)
	if text != "" {
		c.Variables = append(c.Variables, gateway.Variable{Name: name, Path: path, Value: text})
	}
	return text, set
}

// faults returns what is wrong beyond the file's shape.
func (c Config) faults(use Use) (faults []compiler.ConfigFault) {
	if err := ledger.CheckAddress(c.Ledger); c.Ledger != "" && err != nil {
		faults = append(faults, compiler.ConfigFault{Path: "ledger", Code: "bad-value", Message: err.Error()})
	}
	if !use.readsGateway() {
		return faults
	}
	for _, f := range c.Faults(use == ForServing) {
		if use == ForUsers && (f.Warning || f.Code == "unknown-name") { // the groups were not read
			continue
		}
		faults = append(faults, compiler.ConfigFault(f))
	}
	return faults
}

// Config returns the settings of the file at path. The files that they name are taken from its folder.
func (c *Compiled) Config(path string) Config {
	var config Config
	_ = json.Unmarshal(value.Marshal(c.Settings), &config) // it fits the schema

	address := cmp.Or(os.Getenv("CONDUCTOR_LEDGER"), config.Ledger) // it may have a password
	config.Variables = append(slices.Clone(c.Variables), gateway.Variable{Path: "ledger", Value: address})

	resolve := func(file string) string {
		if !filepath.IsAbs(file) {
			file = filepath.Join(filepath.Dir(path), file)
		}
		config.files = append(config.files, file)
		return file
	}
	config.NeedsLock = config.LockFile != ""
	besideConfig := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) + ".lock"
	config.LockFile = resolve(cmp.Or(config.LockFile, besideConfig))
	config.EditPaths(resolve)
	return config
}
