package gateway

import (
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/redact"
)

// credentialsOf returns the secrets of a config, which no caller and no approver may see.
func credentialsOf(c Config) []string {
	found := slices.Clone(c.Secrets)
	var addresses []string
	for _, p := range c.Providers {
		if own := p.decoded(); own != nil {
			secrets := own.Secrets()
			found = append(found, c.credentialsIn(secrets)...)
			addresses = append(addresses, secrets.Address)
		}
	}
	for _, v := range c.Variables {
		if !v.isProviders() {
			found = append(found, redact.InSetting(v.Name, v.Value)...)
		} else if !slices.ContainsFunc(addresses, func(address string) bool { return hasInHost(address, v.Value) }) {
			key := v.Path[strings.LastIndexByte(v.Path, '.')+1:]
			found = append(found, redact.InVariable(v.Name, key, v.Value)...)
		}
	}
	return found
}

// credentialsIn looks through the places where one provider's settings may have secrets.
func (c Config) credentialsIn(secrets kind.Secrets) []string {
	found := slices.Clone(secrets.Values)
	for _, named := range secrets.Named {
		for name, text := range named {
			found = append(found, redact.InVariable(c.variableWith(text), name, text)...)
		}
	}
	for _, text := range secrets.Texts {
		found = append(found, redact.InSetting("", text)...)
	}
	return found
}

func (v Variable) isProviders() bool { return strings.HasPrefix(v.Path, "providers.") }

// variableWith returns the name of the variable that has a value, or "".
func (c Config) variableWith(value string) string {
	for _, v := range c.Variables {
		if v.Value == value {
			return v.Name
		}
	}
	return ""
}

// hasInHost reports whether a text is some of the labels of an address's host, which is public however it looks.
func hasInHost(address, text string) bool {
	parsed, err := url.Parse(address)
	return err == nil && strings.Contains("."+parsed.Hostname()+".", "."+text+".")
}

// privateValues returns all that the providers take from variables, which the audit and the log mask to be safe.
func privateValues(c Config) []string {
	var found []string
	for _, v := range c.Variables {
		if !v.isProviders() || strings.HasSuffix(v.Path, ".name") {
			continue
		}
		// To mask a folder or a port would only make the audit hard to read.
		_, err := os.Stat(v.Value)
		isPath := err == nil
		if !isPath && len(v.Value) > len("65535") {
			found = append(found, v.Value)
		}
	}
	return found
}
