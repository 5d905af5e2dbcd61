package config

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/api"
	"github.com/conductor/conductor/runtime/model/claude"
)

// Model chooses and configures the back end.
type Model struct {
	Backend   string               `json:"backend"`
	URL       string               `json:"url"`
	KeyEnv    string               `json:"keyEnv"`
	Checker   string               `json:"checker"`
	Names     map[string]string    `json:"names"`
	Prices    map[string]api.Price `json:"prices"`
	MaxTokens int                  `json:"maxTokens"`
	MaxCalls  int                  `json:"maxCalls"`
}

// inUse returns the settings with the environment's back end, model and checker in place of the file's.
func (m Model) inUse() (Model, error) {
	name := cmp.Or(os.Getenv("CONDUCTOR_BACKEND"), m.Backend, "claude")
	if m.Backend != "" && m.Backend != name { // the file's address, key and names are another service's
		off := strings.EqualFold(m.Checker, runtime.CheckerOff)
		m = Model{Prices: m.Prices}
		if off {
			m.Checker = runtime.CheckerOff
		}
	}
	m.Backend = name
	if only := os.Getenv("CONDUCTOR_MODEL"); only != "" {
		m.Names = map[string]string{"*": only}
	}
	m.Checker = cmp.Or(strings.TrimSpace(os.Getenv("CONDUCTOR_CHECKER")), m.Checker)
	if strings.EqualFold(m.Checker, runtime.CheckerOff) {
		m.Checker = runtime.CheckerOff
	}
	if strings.HasPrefix(m.Checker, "-") || strings.ContainsAny(m.Checker, " \n\t") {
		return m, fmt.Errorf("the checker is %q; set CONDUCTOR_CHECKER or model.checker to a model's name, or off", m.Checker)
	}
	return m, nil
}

// ChoosesChecker reports whether the checker is a model of the user's choice, and not a vendor's small one or off.
func (m Model) ChoosesChecker() bool {
	m, _ = m.inUse()
	if m.Checker != "" {
		return m.Checker != runtime.CheckerOff
	}
	ownServer := m.Backend == "openai" && m.URL+os.Getenv("OPENAI_BASE_URL") != ""
	return ownServer || m.Names["haiku"]+m.Names["*"] != ""
}

// withOwnName lets a model that the user has named be asked by that name. Only the definitions' own names stand for
// another model: under *, any other would become the same one unseen.
func (m Model) withOwnName(name string) Model {
	if m.Names[name] == "" && !slices.Contains([]string{"", "haiku", "sonnet", "opus"}, name) {
		names := map[string]string{name: name}
		maps.Copy(names, m.Names)
		m.Names = names
	}
	return m
}

// backend takes settings that are in use, and the model that --model names.
func (m Model) backend(chosen string) (model.Backend, error) {
	m = m.withOwnName(chosen)
	if m.Checker != runtime.CheckerOff {
		m = m.withOwnName(m.Checker)
	}
	name := m.Backend
	switch name {
	case "claude":
		return claude.Backend{Program: os.Getenv("CONDUCTOR_CLAUDE"), Names: m.Names}, nil
	case "anthropic":
		o, err := m.service(name)
		return api.Anthropic(o), err
	case "openai":
		o, err := m.service(name)
		return api.OpenAI(o), err
	}
	return nil, fmt.Errorf("CONDUCTOR_BACKEND is %q; choose from claude, anthropic, openai", name)
}

// service returns the options of a vendor's HTTP back end.
func (m Model) service(vendor string) (api.Options, error) {
	prefix := strings.ToUpper(vendor)
	o := api.Options{
		URL:       cmp.Or(m.URL, os.Getenv(prefix+"_BASE_URL")),
		KeyName:   cmp.Or(m.KeyEnv, prefix+"_API_KEY"),
		Names:     m.Names,
		Prices:    m.Prices,
		MaxTokens: m.MaxTokens,
	}
	address, err := url.Parse(o.URL)
	isWeb := err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
	if o.URL != "" && !isWeb {
		const problem = "the model's address is not a URL such as http://localhost:11434/v1"
		return o, fmt.Errorf("%s; check model.url and %s_BASE_URL", problem, prefix)
	}
	// The service's key goes to another address from the file only if the file asks for that.
	if m.URL != "" && m.KeyEnv == "" && address.Host != "api."+vendor+".com" {
		o.KeyName = "model.keyEnv"
		return o, nil
	}
	if vendor == "anthropic" && m.KeyEnv == "" {
		o.Header = customHeaders(os.Getenv("ANTHROPIC_CUSTOM_HEADERS"))
		// As in Claude Code, a gateway's token wins over the key.
		if strings.TrimSpace(os.Getenv("ANTHROPIC_AUTH_TOKEN")) != "" {
			o.KeyName = "ANTHROPIC_AUTH_TOKEN"
			o.Bearer = true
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
