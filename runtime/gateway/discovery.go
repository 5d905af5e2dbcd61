package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/search"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
)

const callToolName = "conductor__call_tool"

// ownTool is one of the gateway's own.
type ownTool struct {
	name       string
	definition json.RawMessage
	target     target
}

func (v *view) ownTools() []*ownTool {
	finder := func(name, description, schema string, find func(wire.Object) (json.RawMessage, error)) *ownTool {
		name = ownName + separator + name
		definition := wire.Object{"name": wire.Quote(name), "description": wire.Quote(description), "inputSchema": json.RawMessage(schema)}
		if find != nil {
			definition["annotations"] = json.RawMessage(`{"readOnlyHint":true}`)
		}
		return &ownTool{name, definition.JSON(), target{provider: ownName, readOnly: true, call: func(_ context.Context, r *provider.Request) (json.RawMessage, error) {
			found, err := find(wire.ObjectOf(r.Arguments))
			if err != nil {
				return provider.Text(err.Error(), true), nil // it is the caller's to mend
			}
			return provider.Text(string(found), false), nil
		}}}
	}
	return append([]*ownTool{
		finder("list_providers", "List the providers of tools.", `{"type":"object","properties":{}}`, v.listProviders),
		finder("list_tools", "List a provider's tools with their schemas, or the one of a name.",
			`{"type":"object","properties":{"provider":{"type":"string"},"name":{"type":"string"}},"required":["provider"]}`, v.listTools),
		finder("search_tools", "Find tools by what you want to do.",
			`{"type":"object","properties":{"query":{"type":"string"},"limit":{"type":"integer","minimum":1}},"required":["query"]}`, v.searchTools),
		finder("call_tool", "Call a tool by its name, <provider>__<tool>.",
			`{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"object"}},"required":["name"]}`, nil),
	}, v.commandTools()...)
}

func (v *view) toolsOf(o *offering) []*route {
	return slices.DeleteFunc(slices.Clone(v.routes[tools]), func(r *route) bool { return r.offering != o })
}

func (v *view) listProviders(wire.Object) (json.RawMessage, error) {
	type summary struct {
		Name         string `json:"name"`
		Description  string `json:"description,omitempty"`
		Instructions string `json:"instructions,omitempty"`
		ToolCount    int    `json:"toolCount"`
	}
	list := []summary{}
	for _, o := range v.granted {
		s := summary{Name: o.Name, ToolCount: len(v.toolsOf(o))}
		if slices.Contains(v.whole, o) {
			s.Description, s.Instructions = o.catalog.Description, o.catalog.Instructions
		}
		list = append(list, s)
	}
	return wire.JSON(list), nil
}

func (v *view) listTools(arguments wire.Object) (json.RawMessage, error) {
	wanted, only := arguments.Text("provider"), arguments.Text("name")
	var names []string
	for _, o := range v.granted {
		if names = append(names, o.Name); o.Name != wanted {
			continue
		}
		var list []json.RawMessage
		for _, r := range v.toolsOf(o) {
			switch only {
			case r.name, r.listed:
				list = append(list, r.definition.JSON())
			case "":
				list = append(list, wire.Object{"name": r.definition["name"], "description": r.definition["description"], "inputSchema": r.definition["inputSchema"]}.JSON())
			}
		}
		return wire.List(list), nil
	}
	if wanted == "" {
		return nil, invalid("give provider, a string")
	}
	return nil, errors.New("Unknown provider: " + string(wire.Quote(text.Cut(wanted, 200))) + ". Available: " + strings.Join(names, ", "))
}

func (v *view) searchIndex() *search.Index {
	var documents []search.Document
	for _, r := range v.routes[tools] {
		var more strings.Builder
		properties := r.definition.Object("inputSchema").Object("properties")
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			fmt.Fprintln(&more, name, properties.Object(name).Text("description"))
		}
		documents = append(documents, search.Document{Name: r.name, Description: r.definition.Text("title") + "\n" + r.definition.Text("description") + "\n" + r.Name, Parameters: more.String()})
	}
	return search.New(documents)
}

// A search gives at most this much. Schemas come with the best hits while there is room.
const (
	usualHits, mostHits = 5, 20
	longestQuery        = 1000
	longestDescription  = 300
	searchReplyBytes    = 8 << 10
)

func (v *view) searchTools(arguments wire.Object) (json.RawMessage, error) {
	limit, query := float64(usualHits), arguments.Text("query")
	if raw := arguments["limit"]; raw != nil && string(raw) != "null" {
		limit, _ = strconv.ParseFloat(string(raw), 64)
	}
	if strings.TrimSpace(query) == "" || limit < 1 {
		return nil, invalid("give query, a few words, and perhaps limit, a number from 1")
	}
	hits := v.search().Find(text.Cut(query, longestQuery), int(min(limit, mostHits)))
	var found []wire.Object
	room := searchReplyBytes - len("[]")
	for _, hit := range hits {
		r := v.routes[tools][hit.Index]
		one := wire.Object{
			"provider": wire.Quote(r.Name), "name": wire.Quote(r.name), "tool": wire.Quote(r.listed),
			"description": wire.Quote(text.Cut(r.definition.Text("description"), longestDescription)), "score": wire.JSON(hit.Score),
		}
		if size := len(one.JSON()) + 1; size <= room {
			found, room = append(found, one), room-size
		}
	}
	list := make([]json.RawMessage, len(found))
	for i, one := range found {
		if schema := v.byName[tools][one.Text("tool")].definition["inputSchema"]; len(`,"inputSchema":`)+len(schema) <= room {
			one["inputSchema"], room = schema, room-len(`,"inputSchema":`)-len(schema)
		}
		list[i] = one.JSON()
	}
	return wire.List(list), nil
}

// callByName is audited and limited as the call that it makes. It takes a name without its prefix if only one tool has it.
func (x *exchange) callByName(ctx context.Context, arguments wire.Object) (wire.Object, error) {
	name := arguments.Text("name")
	stray := slices.ContainsFunc(slices.Collect(maps.Keys(arguments)), func(key string) bool { return key != "name" && key != "arguments" })
	if name == "" || name == callToolName || stray {
		return x.refuse(callToolName, nil, invalid("give name, that of another tool, and put all else under arguments")), nil
	}
	if x.byName[tools][name] == nil {
		if same := slices.DeleteFunc(slices.Clone(x.routes[tools]), func(r *route) bool { return r.name != name && r.Name+separator+r.name != name }); len(same) == 1 {
			name = same[0].listed
		}
	}
	return x.callTool(ctx, name, arguments["arguments"])
}
