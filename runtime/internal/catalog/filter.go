package catalog

import (
	"slices"
	"strings"
)

// Filter chooses tools by patterns, in which * is the only wildcard.
type Filter struct {
	// AllowTools allows all tools if it is nil, and none if it is empty.
	AllowTools   []string
	ExcludeTools []string
}

// permits goes by the name for tools and prompts. Resources have none to go by, so only a pattern for the whole
// provider reaches them.
func (f Filter) permits(k Kind, providerName, name string) bool {
	reaches := func(pattern string) bool { return MatchesTool(pattern, providerName, name) }
	if k.hasURI() {
		reaches = func(pattern string) bool { return covers(pattern, providerName) }
	}
	allowed := f.AllowTools == nil || slices.ContainsFunc(f.AllowTools, reaches)
	return allowed && !slices.ContainsFunc(f.ExcludeTools, reaches)
}

func (f Filter) hidesNothing() bool { return f.AllowTools == nil && len(f.ExcludeTools) == 0 }

// hidesAll reports whether not even the provider's name is to be known.
func (f Filter) hidesAll(providerName string) bool {
	if f.AllowTools != nil && len(f.AllowTools) == 0 {
		return true
	}
	return slices.ContainsFunc(f.ExcludeTools, func(pattern string) bool { return covers(pattern, providerName) })
}

// covers reports whether a pattern is one for the whole provider.
func covers(pattern, providerName string) bool {
	prefix, whole := strings.CutSuffix(pattern, Separator+"*")
	return pattern == "*" || whole && Matches(prefix, providerName)
}

// MatchesTool tries a pattern on a tool's own name. One that has the separator is tried on the prefixed name too.
func MatchesTool(pattern, providerName, name string) bool {
	if Matches(pattern, name) {
		return true
	}
	full := providerName + Separator + name
	return strings.Contains(pattern, Separator) && (Matches(pattern, full) || pattern == shortened(full))
}

// Matches reports whether a pattern, in which * stands for any text, matches all of a name.
func Matches(pattern, name string) bool {
	parts := strings.Split(pattern, "*")
	rest, found := strings.CutPrefix(name, parts[0])
	if len(parts) == 1 || !found {
		return found && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		_, rest, found = strings.Cut(rest, part)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
