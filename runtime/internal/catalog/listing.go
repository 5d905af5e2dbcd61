package catalog

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"regexp"
	"slices"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/providers/commands"
	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/lockfile"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Kind is a kind of thing that a provider lists.
type Kind int

// The kinds, and their number.
const (
	Tools Kind = iota
	Prompts
	Resources
	Templates
	Kinds
)

// ListKey returns the kind's key in the result of a list.
func (k Kind) ListKey() string {
	return [Kinds]string{"tools", "prompts", "resources", "resourceTemplates"}[k]
}

// nameKey returns the key of a definition that names it.
func (k Kind) nameKey() string { return [Kinds]string{"name", "name", "uri", "uriTemplate"}[k] }

// hasURI is set for the kinds that go by a URI, which takes no prefix and no pattern.
func (k Kind) hasURI() bool { return k == Resources || k == Templates }

// Listing is what one provider offers, once read.
type Listing struct {
	Description, Instructions string
	Items                     [Kinds][]*Item
	// These are as in provider.Catalog.
	Targets                map[string]string
	Readable, Confidential bool
	// Runtime is set for a provider of commands.
	Runtime *runtime.Runtime
}

// Item is a tool, prompt, resource or template. A provider serves it, unless it has a Command or an Answer.
type Item struct {
	Kind       Kind
	Name       string
	ReadOnly   bool
	Definition func() *value.Object
	// Mirrored has the arguments that a stateless client must repeat in headers.
	Mirrored []mcp.ParamHeaderBinding

	Command *commands.Tool
	// Answer serves a tool that only reads the catalog.
	Answer func(arguments *value.Object) (json.RawMessage, error)

	pinned  func() json.RawMessage
	pattern *regexp.Regexp // of a template
}

// Read takes a provider's catalog in. The filter takes the gateway's credentials out of it.
func Read(offered provider.Catalog, filter redact.Filter, log *slog.Logger) *Listing {
	l := &Listing{
		Description: filter.Text(offered.Description), Instructions: filter.Text(offered.Instructions),
		Targets: offered.Targets, Confidential: offered.Confidential,
	}
	lists := [Kinds][]json.RawMessage{offered.Tools, offered.Prompts, offered.Resources, offered.Templates}
	for k := range Kinds {
		seen := map[string]bool{}
		for _, raw := range lists[k] {
			item := readItem(k, filter.JSON(raw))
			if k == Resources {
				item.Name = value.Shallow(raw).Text("uri") // the upstream knows it by that alone
			}
			if item.Name == "" || seen[item.Name] {
				log.Warn("a definition is left out, since its name is missing or repeated",
					"list", k.ListKey(), "name", item.Name)
				continue
			}
			seen[item.Name] = true
			l.Items[k] = append(l.Items[k], item)
		}
	}
	l.Readable = offered.Readable || len(l.Items[Resources]) > 0 || len(l.Items[Templates]) > 0
	return l
}

var templateVariable = text.Pattern(`\\\{.*?\\\}`)

func readItem(k Kind, raw json.RawMessage) *Item {
	definition := value.Shallow(raw)
	item := &Item{Kind: k, Name: definition.Text(k.nameKey()), ReadOnly: true}
	switch k {
	case Templates:
		anyValues := templateVariable().ReplaceAllString(regexp.QuoteMeta(item.Name), ".*")
		item.pattern, _ = regexp.Compile("^" + anyValues + "$")
	case Tools:
		item.ReadOnly = definition.Object("annotations").True("readOnlyHint")
		schema := definition.Object("inputSchema")
		if !schema.Has("type") { // clients would refuse the whole list
			definition = definition.With("inputSchema", schema.With("type", "object").JSON())
		} else if bytes.Contains(raw, []byte(`"x-mcp-header"`)) {
			item.Mirrored = mcp.ExtractParamHeaderBindings(&mcp.Tool{RawInputSchema: definition.Raw("inputSchema")})
		}
	}
	item.Definition = func() *value.Object { return definition }
	item.pinned = sync.OnceValue(func() json.RawMessage { return lockfile.Canonical(definition) })
	return item
}

// OfCommands returns the listing of a runtime's commands. The filter is as for Read.
func OfCommands(rt *runtime.Runtime, filter redact.Filter) *Listing {
	l := &Listing{Description: commands.Description, Instructions: commands.Instructions}
	l.Runtime = rt
	l.Confidential = true
	for _, t := range commands.Tools(rt) {
		unmasked := t.Definition
		t.Definition = func() json.RawMessage { return filter.JSON(unmasked()) }
		l.Items[Tools] = append(l.Items[Tools], commandItem(t.Name, t))
	}
	return l
}

func commandItem(name string, t commands.Tool) *Item {
	definition := sync.OnceValue(func() *value.Object { return value.Shallow(t.Definition()) })
	return &Item{Kind: Tools, Name: name, ReadOnly: t.ReadOnly, Definition: definition, Command: &t}
}

// has reports whether a command is one of this listing's, served or only referred to.
func (l *Listing) has(c *registry.Command) bool {
	return slices.ContainsFunc(l.Runtime.Registries(), func(layer *registry.Registry) bool {
		return layer != nil && slices.Contains(layer.Commands, c)
	})
}
