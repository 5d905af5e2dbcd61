// Package openapi makes a tool of each operation in an OpenAPI 3 description.
package openapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/rest"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/internal/text"
)

// Options names a description and its API.
type Options struct {
	remote.Options
	// Spec is a URL or a path. BaseURL takes the place of its servers.
	Spec, BaseURL string
	CacheDir      string
	CacheTime     time.Duration
	Log           *slog.Logger
}

// Load reads the description anew. An operation that cannot be served is logged and left out.
func (o Options) Load(ctx context.Context) (set toolset.Set, _ error) {
	root, err := locate(o.Spec)
	if err != nil {
		return set, err
	}
	f := &fetcher{Options: o, ctx: ctx, root: root, seen: map[string][]byte{}}
	data, err := f.read(root)
	if err != nil {
		return set, err
	}
	doc, err := parse(data)
	if err != nil {
		return set, err
	}
	var servers openapi3.Servers
	listed, _ := json.Marshal(doc["servers"])
	_ = json.Unmarshal(listed, &servers) // without them, base asks for base_url
	base, err := f.base(servers)
	if err != nil {
		return set, err
	}
	api, err := o.Open(base.String())
	if err != nil {
		return set, err
	}
	skip := func(p place, err error) { o.Log.Warn("an operation is skipped", "operation", p.String(), "error", err) }
	if places := doc.places(); places != nil {
		for _, part := range f.load(doc, places, skip) {
			set.Tools = f.addTools(set.Tools, part, api, base, skip)
		}
	}
	info, _ := doc["info"].(object)
	if set.Description, _ = info["title"].(string); set.Tools == nil {
		return set, errors.New("the description has no operation that can be served")
	}
	return set, nil
}

// base returns where calls go. A fetched description may change, so it cannot choose another origin for the credentials.
func (f *fetcher) base(servers openapi3.Servers) (*url.URL, error) {
	address := "/"
	if f.BaseURL != "" {
		return url.Parse(f.BaseURL)
	} else if len(servers) > 0 && servers[0] != nil {
		address = rest.Placeholder().ReplaceAllStringFunc(servers[0].URL, func(name string) string {
			return cmp.Or(servers[0].Variables[strings.Trim(name, "{}")], &openapi3.ServerVariable{Default: name}).Default
		})
	}
	base, err := f.root.Parse(address)
	switch {
	case err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" || strings.Contains(address, "{"):
		return nil, errors.New("the description does not say where the API is; set base_url")
	case f.root.Host != "" && (base.Scheme != f.root.Scheme || !strings.EqualFold(base.Host, f.root.Host)):
		return nil, fmt.Errorf("the description puts the API at another origin than its own; if %s is right, set base_url to it", base.Redacted())
	}
	return base, nil
}

func (f *fetcher) addTools(tools []toolset.Tool, part *openapi3.T, api *remote.API, base *url.URL, skip func(place, error)) []toolset.Tool {
	for _, path := range slices.Sorted(maps.Keys(part.Paths.Map())) {
		item := part.Paths.Value(path)
		for _, method := range slices.Sorted(maps.Keys(item.Operations())) {
			b := &builder{Operation: rest.Operation{Base: base, Method: method, Path: path}, source: item.GetOperation(method), options: f.Options.Options}
			err := f.ownServers(b, item, api)
			if err == nil {
				err = b.build(item.Parameters)
			}
			if err != nil {
				skip(place{path, method}, err)
				continue
			}
			t := b.Tool(api, b.describe())
			t.Name = unused(t.Name, func(name string) bool {
				return slices.ContainsFunc(tools, func(other toolset.Tool) bool { return other.Name == name })
			})
			tools = append(tools, t)
		}
	}
	return tools
}

func (f *fetcher) ownServers(b *builder, item *openapi3.PathItem, api *remote.API) (err error) {
	if servers := append(slices.Clone(*cmp.Or(b.source.Servers, &openapi3.Servers{})), item.Servers...); len(servers) > 0 && f.BaseURL == "" {
		if b.Base, err = f.base(servers); err != nil || !api.IsOwn(b.Base) {
			return errors.New("it has a server of its own; give it a provider of its own, with that as base_url")
		}
	}
	return nil
}

func (b *builder) describe() toolset.Tool {
	const longest = 2000
	op := b.source
	name := cmp.Or(strings.Trim(notInName().ReplaceAllString(op.OperationID, "_"), "_"), strings.Trim(notInName().ReplaceAllString(strings.ToLower(b.Method)+b.Path, "_"), "_"))
	description := strings.TrimSpace(op.Description)
	if !strings.HasPrefix(description, op.Summary) {
		description = strings.TrimSpace(op.Summary + "\n\n" + description)
	}
	// With the method and the path in it, a lock file pins where the tool leads.
	if description = strings.TrimSpace(text.Cut(description, longest) + "\n\n" + b.Method + " " + b.Path); op.Deprecated {
		description = "Deprecated. " + description
	}
	return toolset.Tool{Name: name, Description: description, Input: b.input()}
}
