// Package config is the settings of the program: a file, with the environment above it.
//
// Start at Compile, in read.go, which holds a file to the schema that schema.go puts together. The same schema gives
// the manual's page (reference.go) and editors' completion. To add a key, describe it in the schema of the package
// that uses it, give that package's struct a field for it, and run go generate ./...
package config

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/gateway"
)

// Config is a file that fits the schema.
type Config struct {
	gateway.Config
	Ledger   string `json:"ledger"`
	LockFile string `json:"lockFile"`
	// NeedsLock is set if the file names its lock file, which must then be there.
	NeedsLock bool   `json:"-"`
	Model     Model  `json:"model"`
	Budget    budget `json:"budget"`
	Traces    Traces `json:"traces"`

	files []string
}

// Traces says which calls' traces the ledger keeps, and for how long.
type Traces struct {
	// Keep is failed or all, or "" for none.
	Keep string `json:"keep"`
	For  string `json:"for"`
}

// Lifetime returns For, which the schema has held to a number of hours or days.
func (t Traces) Lifetime() time.Duration {
	if days, inDays := strings.CutSuffix(t.For, "d"); inDays {
		n, _ := strconv.Atoi(days)
		return time.Duration(n) * 24 * time.Hour
	}
	lifetime, _ := time.ParseDuration(t.For)
	return lifetime
}

type budget struct {
	USD    float64 `json:"usd"`
	Tokens int     `json:"tokens"`
	Time   string  `json:"time"`
}

// Files returns the files and folders that the config names.
func (c Config) Files() []string { return slices.Clone(c.files) }

// Options returns the model and the budget, with the environment's settings in place of the file's. modelName,
// if set, is asked in place of the model that each body names.
func (c Config) Options(modelName string) (runtime.Options, error) {
	settings, errChecker := c.Model.inUse()
	o := runtime.Options{ModelName: modelName, Checker: settings.Checker}
	var errModel, errCalls, errUSD, errTokens, errTime error
	o.Model, errModel = settings.backend(modelName)
	o.MaxModelCalls, errCalls = count("CONDUCTOR_MAX_MODEL_CALLS", cmp.Or(c.Model.MaxCalls, runtime.DefaultModelCalls))
	o.Budget.USD, errUSD = c.Budget.dollars()
	o.Budget.Tokens, errTokens = count("CONDUCTOR_BUDGET_TOKENS", c.Budget.Tokens)
	o.Budget.Time, errTime = c.Budget.duration()
	return o, cmp.Or(errChecker, errModel, errCalls, errUSD, errTokens, errTime)
}

// count returns the number in a variable, if that is set.
func count(variable string, otherwise int) (int, error) {
	text := os.Getenv(variable)
	if text == "" {
		return otherwise, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%s is %q; set it to a whole number above 0", variable, text)
	}
	return n, nil
}

func (b budget) dollars() (float64, error) {
	text := os.Getenv("CONDUCTOR_BUDGET_USD")
	if text == "" {
		return b.USD, nil
	}
	usd, _ := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
	if usd > 0 {
		return usd, nil
	}
	return 0, fmt.Errorf("CONDUCTOR_BUDGET_USD is %q; set it to a number above 0, such as 0.50", text)
}

func (b budget) duration() (time.Duration, error) {
	text := cmp.Or(os.Getenv("CONDUCTOR_BUDGET_TIME"), b.Time)
	if text == "" {
		return 0, nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d <= 0 {
		return 0, fmt.Errorf("the budget's time is %q; set it to a duration with its unit, such as 90s or 5m", text)
	}
	return d, nil
}
