package openapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/rest"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
)

// loader is one reading of a description.
type loader struct {
	*config
	ctx   context.Context
	env   kind.Env
	root  *url.URL          // of the description
	files map[string][]byte // those that were read, by address

	api   remote.API
	base  *url.URL
	tools []toolset.Tool
}

// load reads the description anew. An operation that cannot be served is logged and left out.
func (c *config) load(ctx context.Context, env kind.Env) (toolset.Set, error) {
	l := &loader{config: c, ctx: ctx, env: env, files: map[string][]byte{}}
	doc, err := l.readDescription()
	if err != nil {
		return toolset.Set{}, err
	}
	if err := l.openAPI(doc); err != nil {
		return toolset.Set{}, err
	}
	if places := doc.places(); places != nil {
		for _, part := range l.resolve(doc, places) {
			l.addTools(part)
		}
	}
	if l.tools == nil {
		return toolset.Set{}, errors.New("the description has no operation that can be served")
	}
	info, _ := doc["info"].(object)
	title, _ := info["title"].(string)
	return toolset.Set{Description: title, Tools: l.tools}, nil
}

func (l *loader) readDescription() (_ rawDescription, err error) {
	l.root, err = locate(l.Spec)
	if err != nil {
		return nil, err
	}
	data, err := l.read(l.root)
	if err != nil {
		return nil, err
	}
	return parse(data)
}

func (l *loader) openAPI(doc rawDescription) (err error) {
	var servers openapi3.Servers
	listed, _ := json.Marshal(doc["servers"])
	_ = json.Unmarshal(listed, &servers) // without them, baseOf asks for base_url
	l.base, err = l.baseOf(servers)
	if err != nil {
		return err
	}
	l.api, err = l.Open(l.base.String(), l.env)
	return err
}

// baseOf returns where calls go. A fetched description may change, so it cannot send the credentials to another origin.
func (l *loader) baseOf(servers openapi3.Servers) (*url.URL, error) {
	if l.BaseURL != "" {
		return url.Parse(l.BaseURL)
	}
	address := firstAddress(servers)
	base, err := l.root.Parse(address)
	isWeb := err == nil && base.Host != "" && (base.Scheme == "http" || base.Scheme == "https")
	if !isWeb || strings.Contains(address, "{") {
		return nil, errors.New("the description does not say where the API is; set base_url")
	}
	if l.root.Host != "" && !remote.SameOrigin(base, l.root) {
		const problem = "the description puts the API at another origin than its own"
		return nil, fmt.Errorf("%s; if %s is right, set base_url to it", problem, base.Redacted())
	}
	return base, nil
}

// firstAddress returns the first server's URL, with the defaults of its variables.
func firstAddress(servers openapi3.Servers) string {
	if len(servers) == 0 || servers[0] == nil {
		return "/"
	}
	return rest.Placeholder().ReplaceAllStringFunc(servers[0].URL, func(placeholder string) string {
		if variable := servers[0].Variables[strings.Trim(placeholder, "{}")]; variable != nil {
			return variable.Default
		}
		return placeholder
	})
}

// resolve gives the parser only what requests need. It refuses a whole document for one
// fault, so after a refusal each half is tried alone, until the faulty operations are found.
func (l *loader) resolve(d rawDescription, places []place) []*openapi3.T {
	resolved, err := l.parseExcerpt(d.excerpt(places))
	if err == nil {
		return []*openapi3.T{resolved}
	}
	if len(places) == 1 {
		l.skip(places[0], err)
		return nil
	}
	half := len(places) / 2
	return append(l.resolve(d, places[:half]), l.resolve(d, places[half:])...)
}

func (l *loader) parseExcerpt(excerpt object) (*openapi3.T, error) {
	data, err := json.Marshal(excerpt)
	if err != nil {
		return nil, err
	}
	parser := openapi3.NewLoader()
	parser.IsExternalRefsAllowed = true
	parser.ReadFromURIFunc = func(_ *openapi3.Loader, location *url.URL) ([]byte, error) { return l.read(location) }
	// Under another name, so that a file that refers back finds the whole.
	return parser.LoadFromDataWithPath(data, l.root.ResolveReference(&url.URL{Path: "excerpt-of-the-description"}))
}

func (l *loader) skip(p place, err error) {
	l.env.Log.Warn("an operation is skipped", "operation", p.String(), "error", err)
}

func (l *loader) addTools(part *openapi3.T) {
	for _, path := range slices.Sorted(maps.Keys(part.Paths.Map())) {
		item := part.Paths.Value(path)
		for _, method := range slices.Sorted(maps.Keys(item.Operations())) {
			if err := l.addTool(item, method, path); err != nil {
				l.skip(place{path, method}, err)
			}
		}
	}
}

func (l *loader) addTool(item *openapi3.PathItem, method, path string) error {
	source := item.GetOperation(method)
	base, err := l.operationBase(item, source)
	if err != nil {
		return err
	}
	b := &builder{Operation: rest.Operation{Base: base, Method: method, Path: path}, source: source, access: l.Access}
	if err := b.build(item.Parameters); err != nil {
		return err
	}
	t := b.Tool(l.api, toolset.Tool{Name: b.name(), Description: b.description(), Input: b.input()})
	t.Name = unused(t.Name, func(name string) bool {
		return slices.ContainsFunc(l.tools, func(other toolset.Tool) bool { return other.Name == name })
	})
	l.tools = append(l.tools, t)
	return nil
}

// operationBase follows an operation's own servers, within the API's origin.
func (l *loader) operationBase(item *openapi3.PathItem, source *openapi3.Operation) (*url.URL, error) {
	servers := item.Servers
	if source.Servers != nil {
		servers = slices.Concat(*source.Servers, servers)
	}
	if len(servers) == 0 || l.BaseURL != "" {
		return l.base, nil
	}
	base, err := l.baseOf(servers)
	if err != nil || !l.api.IsOwn(base) {
		return nil, errors.New("it has a server of its own; give it a provider of its own, with that as base_url")
	}
	return base, nil
}
