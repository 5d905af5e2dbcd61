// Package config is the settings of the program: a file, with the environment above it.
package config

import (
	"cmp"
	_ "embed"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/api"
	"github.com/conductor/conductor/runtime/model/claude"
)

// fileSchema is the JSON Schema that the compiler holds a config file to.
//
//go:embed schema.json
var fileSchema []byte

// Config is a file that fits fileSchema.
type Config struct {
	gateway.Config
	Ledger   string `json:"ledger"`
	LockFile string `json:"lockFile"`
	// NeedsLock is set if the file names its lock file, which must then be there.
	NeedsLock bool  `json:"-"`
	Model     Model `json:"model"`
	Budget    struct {
		USD    float64 `json:"usd"`
		Tokens int     `json:"tokens"`
		Time   string  `json:"time"`
	} `json:"budget"`
}

// Model chooses and configures the back end.
type Model struct {
	Backend   string               `json:"backend"`
	URL       string               `json:"url"`
	KeyEnv    string               `json:"keyEnv"`
	Names     map[string]string    `json:"names"`
	Prices    map[string]api.Price `json:"prices"`
	MaxTokens int                  `json:"maxTokens"`
	MaxCalls  int                  `json:"maxCalls"`
}

// Options returns the model and the budget, with the environment's settings in place of the file's.
func (c Config) Options() (o runtime.Options, err error) {
	if o.Model, err = c.Model.backend(); err != nil {
		return o, err
	}
	o.MaxModelCalls, o.Budget.USD = cmp.Or(c.Model.MaxCalls, runtime.DefaultModelCalls), c.Budget.USD
	if text := os.Getenv("CONDUCTOR_MAX_MODEL_CALLS"); text != "" {
		if o.MaxModelCalls, err = strconv.Atoi(text); err != nil || o.MaxModelCalls < 1 {
			return o, fmt.Errorf("CONDUCTOR_MAX_MODEL_CALLS is %q; set it to a whole number above 0", text)
		}
	}
	if text := os.Getenv("CONDUCTOR_BUDGET_USD"); text != "" {
		if o.Budget.USD, _ = strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64); !(o.Budget.USD > 0) {
			return o, fmt.Errorf("CONDUCTOR_BUDGET_USD is %q; set it to a number above 0, such as 0.50", text)
		}
	}
	o.Budget.Tokens = c.Budget.Tokens
	if text := os.Getenv("CONDUCTOR_BUDGET_TOKENS"); text != "" {
		if o.Budget.Tokens, err = strconv.Atoi(text); err != nil || o.Budget.Tokens < 1 {
			return o, fmt.Errorf("CONDUCTOR_BUDGET_TOKENS is %q; set it to a whole number above 0", text)
		}
	}
	if text := cmp.Or(os.Getenv("CONDUCTOR_BUDGET_TIME"), c.Budget.Time); text != "" {
		if o.Budget.Time, err = time.ParseDuration(text); err != nil || o.Budget.Time <= 0 {
			return o, fmt.Errorf("the budget's time is %q; set it to a duration with its unit, such as 90s or 5m", text)
		}
	}
	return o, nil
}

// kind returns the name of the back end.
func (m Model) kind() string { return cmp.Or(os.Getenv("CONDUCTOR_BACKEND"), m.Backend, "claude") }

func (m Model) backend() (model.Backend, error) {
	kind := m.kind()
	if kind != cmp.Or(m.Backend, kind) { // the file's address, key and names are another service's
		m = Model{Prices: m.Prices}
	}
	if name := os.Getenv("CONDUCTOR_MODEL"); name != "" {
		m.Names = map[string]string{"*": name}
	}
	if kind == "claude" {
		return claude.Backend{Program: os.Getenv("CONDUCTOR_CLAUDE"), Names: m.Names}, nil
	}
	open := map[string]func(api.Options) model.Backend{"anthropic": api.Anthropic, "openai": api.OpenAI}[kind]
	if open == nil {
		return nil, fmt.Errorf("CONDUCTOR_BACKEND is %q; choose from claude, anthropic, openai", kind)
	}
	o, err := m.service()
	return open(o), err
}

// service returns the options of an HTTP back end.
func (m Model) service() (api.Options, error) {
	prefix := strings.ToUpper(m.kind())
	o := api.Options{URL: cmp.Or(m.URL, os.Getenv(prefix+"_BASE_URL")), KeyName: cmp.Or(m.KeyEnv, prefix+"_API_KEY"), Names: m.Names, Prices: m.Prices, MaxTokens: m.MaxTokens}
	address, err := url.Parse(o.URL)
	if o.URL != "" && (err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "") {
		return o, fmt.Errorf("the model's address is not a URL such as http://localhost:11434/v1; check model.url and %s_BASE_URL", prefix)
	}
	// The service's key goes to another address from the file only if the file asks for that.
	if m.URL != "" && m.KeyEnv == "" && address.Host != "api."+m.kind()+".com" {
		o.KeyName = "model.keyEnv"
		return o, nil
	}
	if m.kind() == "anthropic" && m.KeyEnv == "" {
		o.Header = customHeaders(os.Getenv("ANTHROPIC_CUSTOM_HEADERS"))
		// As in Claude Code, a gateway's token wins over the key.
		if strings.TrimSpace(os.Getenv("ANTHROPIC_AUTH_TOKEN")) != "" {
			o.KeyName, o.Bearer = "ANTHROPIC_AUTH_TOKEN", true
		}
	}
	o.Key = strings.TrimSpace(os.Getenv(o.KeyName))
	return o, nil
}

// customHeaders reads lines of the form "Name: value".
func customHeaders(text string) http.Header {
	header := http.Header{}
	for line := range strings.Lines(text) {
		if name, value, found := strings.Cut(line, ":"); found {
			header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
		}
	}
	return header
}
