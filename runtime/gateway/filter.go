package gateway

import (
	"maps"
	"slices"
	"strings"
)

// permits goes by the name for tools and prompts. Resources have none to go by, so only a pattern for the whole provider reaches them.
func (f Filter) permits(k kind, providerName, name string) bool {
	allowsAll := f.AllowTools == nil // an empty list allows nothing
	if k > prompts {
		return (allowsAll || anyCovers(f.AllowTools, providerName)) && !anyCovers(f.ExcludeTools, providerName)
	}
	allowed := allowsAll || anyMatches(f.AllowTools, providerName, name)
	return allowed && !anyMatches(f.ExcludeTools, providerName, name)
}

func anyCovers(patterns []string, providerName string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, whole := strings.CutSuffix(pattern, separator+"*")
		return pattern == "*" || whole && matches(prefix, providerName)
	})
}

func (f Filter) hidesNothing() bool { return f.AllowTools == nil && len(f.ExcludeTools) == 0 }

// hidesAll reports whether not even the provider's name is to be known.
func (f Filter) hidesAll(providerName string) bool {
	return f.AllowTools != nil && len(f.AllowTools) == 0 || anyCovers(f.ExcludeTools, providerName)
}

// anyMatches also tries a pattern that has the separator on the name with its prefix.
func anyMatches(patterns []string, providerName, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		full := providerName + separator + name
		return matches(pattern, name) || strings.Contains(pattern, separator) && (matches(pattern, full) || pattern == shortened(full))
	})
}

func matches(pattern, name string) bool {
	parts := strings.Split(pattern, "*")
	rest, found := strings.CutPrefix(name, parts[0])
	if len(parts) == 1 || !found {
		return found && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, found = strings.Cut(rest, part); !found {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}

// warnOfSlips names the guards that match nothing, since a typo there leaves a tool exposed.
func (s *state) warnOfSlips() {
	check := func(key string, patterns []string, offers []*offering) {
		for _, pattern := range patterns {
			if !slices.ContainsFunc(offers, func(o *offering) bool {
				all := slices.Concat(o.catalog.items[tools], o.catalog.items[prompts])
				return all == nil || slices.ContainsFunc(all, func(it *item) bool { return anyMatches([]string{pattern}, o.Name, it.name) })
			}) {
				if _, warned := s.slips.LoadOrStore(key+pattern, true); !warned {
					s.Logger().Warn("a pattern under "+key+" matches no tool; check its spelling", "pattern", pattern)
				}
			}
		}
	}
	for _, o := range s.offers {
		check("exclude_tools", o.ExcludeTools, []*offering{o})
		check("grants", slices.Collect(maps.Keys(o.Grants)), []*offering{o})
		check("approve", slices.Collect(maps.Keys(o.Approve)), []*offering{o})
	}
	for _, g := range s.config.Groups {
		check("exclude_tools", g.ExcludeTools, s.offers)
	}
}
