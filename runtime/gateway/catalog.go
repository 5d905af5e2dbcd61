package gateway

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
)

// The kinds of thing that a provider lists.
type kind int

const (
	tools kind = iota
	prompts
	resources
	templates
	kinds
)

// listing has, for each kind, its key in a list's result and the key that names one.
var listing = [kinds]struct{ key, name string }{{"tools", "name"}, {"prompts", "name"}, {"resources", "uri"}, {"resourceTemplates", "uriTemplate"}}

// catalog is a provider's, once read.
type catalog struct {
	provider.Catalog
	items [kinds][]*item
}

// item is a tool, prompt, resource or template.
type item struct {
	name       string
	definition wire.Object
	readOnly   bool
	isTool     bool
	pinned     func() json.RawMessage
	mirrored   []mcp.ParamHeaderBinding
	pattern    *regexp.Regexp // of a template
}

var templateVariable = text.Pattern(`\\\{.*?\\\}`)

func readCatalog(offered provider.Catalog, filter redact.Filter, log *slog.Logger) *catalog {
	c := &catalog{Catalog: offered}
	c.Description, c.Instructions = filter.Text(c.Description), filter.Text(c.Instructions)
	for k, definitions := range [kinds][]json.RawMessage{offered.Tools, offered.Prompts, offered.Resources, offered.Templates} {
		seen := map[string]bool{"": true}
		for _, raw := range definitions {
			it := readItem(kind(k), filter.JSON(raw))
			if kind(k) == resources {
				it.name = wire.ObjectOf(raw).Text("uri") // the upstream knows it by that alone
			}
			if seen[it.name] {
				log.Warn("a definition is left out, since its name is missing or repeated", "list", listing[k].key, "name", it.name)
				continue
			}
			seen[it.name], c.items[k] = true, append(c.items[k], it)
		}
	}
	c.Readable = c.Readable || len(c.items[resources])+len(c.items[templates]) > 0
	return c
}

func readItem(k kind, raw json.RawMessage) *item {
	definition := wire.ObjectOf(raw)
	it := &item{name: definition.Text(listing[k].name), definition: definition, isTool: k == tools, readOnly: k != tools || definition.Object("annotations").True("readOnlyHint")}
	it.pinned = sync.OnceValue(func() json.RawMessage { return pinnable(it.definition) })
	switch schema := definition.Object("inputSchema"); {
	case k == templates:
		it.pattern, _ = regexp.Compile("^" + templateVariable().ReplaceAllString(regexp.QuoteMeta(it.name), ".*") + "$")
	case k != tools:
	case schema["type"] == nil: // clients would refuse the whole list
		it.definition = definition.With("inputSchema", schema.With("type", wire.Quote("object")).JSON())
	case bytes.Contains(raw, []byte(`"x-mcp-header"`)):
		it.mirrored = mcp.ExtractParamHeaderBindings(&mcp.Tool{RawInputSchema: definition["inputSchema"]})
	}
	return it
}

// shortened fits a name to the 64 characters that model APIs accept. It depends on that name alone, so no other tool can change it.
func shortened(name string) string {
	const longest, digits = 64, 8
	if len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s_%x", strings.ToValidUTF8(name[:longest-digits-1], ""), sum[:digits/2])
}
