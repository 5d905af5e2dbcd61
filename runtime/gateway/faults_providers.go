package gateway

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/rest"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/registry"
)

var providerName = text.Pattern(`^[a-zA-Z0-9][a-zA-Z0-9_-]*$`)

func (f *faults) provider(path string, p ProviderConfig) {
	switch {
	case strings.EqualFold(p.Name, ownName):
		f.add(path+".name", "reserved-name", "the name %s is reserved for the gateway's own tools; choose another", ownName)
	case !providerName().MatchString(p.Name) || strings.Contains(p.Name, separator):
		f.add(path+".name", "invalid-name", "a provider's name has letters, digits, - and _, starts with a letter or digit, and has no %s", separator)
	}
	f.filter(path, p.Filter)
	if p.AllowTools != nil && len(p.AllowTools) == 0 {
		f.warn(path+".allow_tools", "the list is empty, so this provider serves nothing; remove the key to serve all")
	}
	f.address(path+".url", p.URL)
	f.credentials(path, p.Source)
	f.address(path+".base_url", p.BaseURL)
	f.address(path+".endpoint", p.Endpoint)
	switch p.Type {
	case "mcp":
		f.mcp(path, p.Source)
	case "openapi":
		f.need(path, "spec_url", p.SpecURL)
		if _, err := os.Stat(p.SpecFile()); p.SpecFile() != "" && err != nil {
			f.warn(path+".spec_url", "there is no such file, so this provider cannot start; a path starts from the config's folder")
		}
	case "graphql":
		f.need(path, "endpoint", p.Endpoint)
	case "http":
		f.endpoints(path, p.Source)
	case "sandbox":
		f.sandbox(path, p.Source)
	}
}

func (f *faults) endpoints(path string, s Source) {
	if f.need(path, "base_url", s.BaseURL); len(s.Endpoints) == 0 {
		f.need(path, "endpoints", "")
	}
	var names []string
	for i, e := range s.Endpoints {
		at := fmt.Sprint(path, ".endpoints.", i)
		if names = f.unique(at, "endpoint", e.Name, names); !providerName().MatchString(e.Name) {
			f.add(at+".name", "invalid-name", "an endpoint's name has letters, digits, - and _")
		}
		if err := rest.Endpoint(e).Check(); err != nil {
			f.add(at, "bad-value", "%v", err)
		}
	}
}

func (f *faults) sandbox(path string, s Source) {
	f.need(path, "allow_commands", strings.Join(s.AllowCommands, ""))
	for i, folder := range s.ReadOnlyPaths {
		if top, _, _ := strings.Cut(strings.TrimPrefix(filepath.Clean(folder), "/"), "/"); !filepath.IsAbs(folder) || slices.Contains([]string{"", "proc", "dev", "sys", "run", "work"}, top) {
			f.add(fmt.Sprint(path, ".readOnlyPaths.", i), "bad-value", "this must be an absolute path, other than /, and outside /proc, /dev, /sys, /run and /work")
		}
	}
	if _, err := exec.LookPath("bwrap"); err != nil {
		f.warn(path+".type", "bubblewrap is not on PATH, so this provider refuses to start; install the package bubblewrap")
	}
}

// grants names providers as a command does, so a grant that starts with no provider's name gives nothing.
func (f *faults) grants(path string, p ProviderConfig, providers []string) {
	for command, patterns := range p.Grants {
		for i, pattern := range patterns {
			if prefix, _, has := strings.Cut(pattern, separator); !has || !slices.ContainsFunc(providers, func(name string) bool { return matches(prefix, name) }) {
				f.add(fmt.Sprint(path, ".grants.", command, ".", i), "unknown-name", "a grant is <provider>__<tool>, and there is no provider %q%s", prefix, registry.Suggest(prefix, providers))
			}
		}
	}
}

func (f *faults) mcp(path string, p Source) {
	if f.need(path, "transport", p.Transport); p.Transport == "stdio" {
		if f.need(path, "command", p.Command); p.Command != "" && p.missingProgram() != nil {
			f.warn(path+".command", "%v", p.missingProgram())
		}
	} else if p.Transport != "" {
		f.need(path, "url", p.URL)
	}
}

func (f *faults) credentials(path string, s Source) {
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(s.Headers[name]) {
			f.add(path+".headers", "bad-value", "the name or the value of the header %q has a character that HTTP does not allow", name)
		}
	}
	a := s.Auth
	path += ".auth"
	for key, given := range map[string]map[string]string{
		"bearer":                    {"token_env": a.TokenEnv},
		"basic":                     {"username": a.Username, "password_env": a.PasswordEnv},
		"api_key":                   {"header": a.Header, "value_env": a.ValueEnv},
		"oauth2_client_credentials": {"token_url": a.TokenURL, "client_id": a.ClientID, "client_secret_env": a.ClientSecretEnv},
	}[a.Type] {
		f.need(path, key, given)
	}
	f.address(path+".token_url", a.TokenURL)
	if name := remote.Auth(a).Variable(); name != "" && remote.Auth(a).Secret() == "" {
		f.warn(path, "%v", remote.ErrNoSecret)
	}
}
