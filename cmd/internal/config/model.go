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

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/api"
	"github.com/conductor/conductor/runtime/model/claude"
)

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

func (m Model) backend(chosen string) (model.Backend, error) {
	name := cmp.Or(os.Getenv("CONDUCTOR_BACKEND"), m.Backend, "claude")
	if m.Backend != "" && m.Backend != name { // the file's address, key and names are another service's
		m = Model{Prices: m.Prices}
	}
	if only := os.Getenv("CONDUCTOR_MODEL"); only != "" {
		m.Names = map[string]string{"*": only}
	}
	// Only the definitions' own names stand for another model. Under *, any other would become the same one unseen.
	if chosen != "" && m.Names[chosen] == "" && !slices.Contains([]string{"haiku", "sonnet", "opus"}, chosen) {
		names := map[string]string{chosen: chosen}
		maps.Copy(names, m.Names)
		m.Names = names
	}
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
