package catalog

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/search"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// CallToolName is the tool that calls another by its name.
const CallToolName = "conductor__call_tool"

// discoveryTools let a model find tools without being given them all.
func (v *View) discoveryTools() []*Route {
	return []*Route{
		discoveryTool("list_providers", v.listProviders, "List the providers of tools.",
			`{"type":"object","properties":{}}`),
		discoveryTool("list_tools", v.listTools, "List a provider's tools with their schemas, or the one of a name.",
			`{"type":"object","properties":{"provider":{"type":"string"},"name":{"type":"string"}},`+
				`"required":["provider"]}`),
		discoveryTool("search_tools", v.searchTools, "Find tools by what you want to do.",
			`{"type":"object","properties":{"query":{"type":"string"},"limit":{"type":"integer","minimum":1}},`+
				`"required":["query"]}`),
		// A door puts the tool that it names in its place; see Unwrap.
		discoveryTool("call_tool", nil, "Call a tool by its name, <provider>__<tool>.",
			`{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"object"}},`+
				`"required":["name"]}`),
	}
}

func discoveryTool(name string, answer func(*value.Object) (json.RawMessage, error), description, input string) *Route {
	definition := value.NewObject("name", name, "description", description, "inputSchema", json.RawMessage(input))
	if answer != nil {
		definition.Set("annotations", value.NewObject("readOnlyHint", true))
	}
	return ownDiscovery.route(&Item{
		Kind: Tools, Name: name, ReadOnly: true, Answer: answer, Definition: func() *value.Object { return definition },
	})
}

// InvalidArguments returns the error for arguments that do not fit a tool, as the official SDK words it.
func InvalidArguments(reason string) *provider.Error {
	return jsonrpc.Errorf(mcp.INVALID_PARAMS, "Input validation error: %s", reason)
}

// Unwrap returns the call that the arguments of CallToolName stand for. It takes a name without its prefix if only
// one tool has it.
func (v *View) Unwrap(wrapped *value.Object) (name string, arguments json.RawMessage, err error) {
	name = wrapped.Text("name")
	if name == "" || name == CallToolName || wrapped.Without("name", "arguments").Len() > 0 {
		return "", nil, InvalidArguments("give name, that of another tool, and put all else under arguments")
	}
	if v.byName[Tools][name] == nil {
		same := keep(v.routes[Tools], func(r *Route) bool { return r.Name == name || r.Qualified() == name })
		if len(same) == 1 {
			name = same[0].Listed
		}
	}
	return name, wrapped.Raw("arguments"), nil
}

func (v *View) toolsOf(o *Offering) []*Route {
	return keep(v.routes[Tools], func(r *Route) bool { return r.Provider == o })
}

func (v *View) listProviders(*value.Object) (json.RawMessage, error) {
	type summary struct {
		Name         string `json:"name"`
		Description  string `json:"description,omitempty"`
		Instructions string `json:"instructions,omitempty"`
		ToolCount    int    `json:"toolCount"`
	}
	list := []summary{}
	for _, o := range v.granted {
		s := summary{Name: o.Name, ToolCount: len(v.toolsOf(o))}
		if v.SeesAllOf(o.Name) {
			s.Description, s.Instructions = o.Description, o.Instructions
		}
		list = append(list, s)
	}
	return value.Encode(list), nil
}

func (v *View) listTools(arguments *value.Object) (json.RawMessage, error) {
	wanted := arguments.Text("provider")
	if wanted == "" {
		return nil, InvalidArguments("give provider, a string")
	}
	var names []string
	for _, o := range v.granted {
		if o.Name == wanted {
			return definitionsOf(v.toolsOf(o), arguments.Text("name")), nil
		}
		names = append(names, o.Name)
	}
	//nolint:staticcheck // clients know these words
	return nil, fmt.Errorf("Unknown provider: %s. Available: %s",
		value.Marshal(text.Cut(wanted, 200)), strings.Join(names, ", "))
}

// definitionsOf gives the whole definition of the tool of that name, and without a name the main part of each.
func definitionsOf(routes []*Route, name string) json.RawMessage {
	var list []json.RawMessage
	for _, r := range routes {
		definition := r.Definition()
		switch name {
		case r.Name, r.Listed:
			list = append(list, definition.JSON())
		case "":
			brief := &value.Object{}
			for _, key := range []string{"description", "inputSchema", "name"} {
				brief.Set(key, definition.Raw(key))
			}
			list = append(list, brief.JSON())
		}
	}
	return value.Marshal(list)
}

func (v *View) searchIndex() *search.Index {
	var documents []search.Document
	for _, r := range v.routes[Tools] {
		definition := r.Definition()
		var parameters strings.Builder
		properties := definition.Object("inputSchema").Object("properties")
		for _, name := range slices.Sorted(slices.Values(properties.Keys())) {
			fmt.Fprintln(&parameters, name, properties.Object(name).Text("description"))
		}
		documents = append(documents, search.Document{
			Name:        r.Name,
			Description: definition.Text("title") + "\n" + definition.Text("description") + "\n" + r.Provider.Name,
			Parameters:  parameters.String(),
		})
	}
	return search.New(documents)
}

// A search gives at most this much.
const (
	usualHits, mostHits = 5, 20
	longestQuery        = 1000
	longestDescription  = 300
	searchReplyBytes    = 8 << 10
)

func (v *View) searchTools(arguments *value.Object) (json.RawMessage, error) {
	query := arguments.Text("query")
	limit := float64(usualHits)
	if raw := arguments.Raw("limit"); raw != nil && string(raw) != "null" {
		limit, _ = strconv.ParseFloat(string(raw), 64)
	}
	if strings.TrimSpace(query) == "" || limit < 1 {
		return nil, InvalidArguments("give query, a few words, and perhaps limit, a number from 1")
	}
	var found []*value.Object
	room := searchReplyBytes - len("[]")
	for _, hit := range v.search().Find(text.Cut(query, longestQuery), int(min(limit, mostHits))) {
		r := v.routes[Tools][hit.Index]
		one := value.NewObject(
			"provider", r.Provider.Name, "name", r.Name, "tool", r.Listed,
			"description", text.Cut(r.Definition().Text("description"), longestDescription),
			"score", value.Encode(hit.Score),
		)
		if size := len(one.JSON()) + len(","); size <= room {
			found = append(found, one)
			room -= size
		}
	}
	// Schemas come with the best hits while there is room.
	var list []json.RawMessage
	for _, one := range found {
		schema := v.byName[Tools][one.Text("tool")].Definition().Raw("inputSchema")
		if size := len(`,"inputSchema":`) + len(schema); size <= room {
			one.Set("inputSchema", schema)
			room -= size
		}
		list = append(list, one.JSON())
	}
	return value.Marshal(list), nil
}
