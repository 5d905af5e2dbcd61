// Package rest makes tools of HTTP operations, for the types openapi and http. Arguments stay data: each lands,
// escaped, in the one place that is declared for it. Start at Operation.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// Operation is one method on one path.
type Operation struct {
	// Base has the origin, and perhaps a path and a query of its own.
	Base *url.URL
	// Path has a {name} for each parameter in it.
	Method, Path string
	Parameters   []Parameter
	Body         *Body
	// ReadOnly, if set, overrules the method.
	ReadOnly *bool
}

// Parameter says where an argument goes, and how it is written there.
type Parameter struct {
	// Key is the argument's name, and Name the API's.
	Key, Name, In, Style string
	Explode, AsJSON      bool
}

// Placeholder matches a parameter in a path.
var Placeholder = text.Pattern(placeholder)

const placeholder = `\{([^{}/]+)\}`

// Placeholders returns the names of the parameters in a path.
func Placeholders(path string) (names []string) {
	for _, match := range Placeholder().FindAllStringSubmatch(path, -1) {
		names = append(names, match[1])
	}
	return names
}

func (o Operation) readOnly() bool {
	if o.ReadOnly != nil {
		return *o.ReadOnly
	}
	return slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions, "QUERY"}, o.Method)
}

// Tool completes a definition with the operation, and the annotations that its method implies.
func (o Operation) Tool(api remote.API, t toolset.Tool) toolset.Tool {
	t.ReadOnly = o.readOnly()
	t.Idempotent = t.ReadOnly || o.Method == http.MethodPut || o.Method == http.MethodDelete
	t.Target = fmt.Sprint(o.Method, " ", o.Base, " ", o.Path, o.Parameters)
	t.Run = func(ctx context.Context, arguments *value.Object) (json.RawMessage, error) {
		request, err := o.request(ctx, arguments)
		if err != nil {
			return nil, err
		}
		reply, err := api.Send(request, t.ReadOnly)
		switch {
		case err != nil:
			return nil, err
		case reply.GaveUp() && !t.ReadOnly:
			return nil, errors.New(api.Failure(reply))
		case !reply.OK():
			return provider.Text(api.Failure(reply), true), nil
		}
		return result(reply, t.Name), nil
	}
	return t
}

func (o Operation) request(ctx context.Context, arguments *value.Object) (*http.Request, error) {
	path, errPath := o.path(arguments)
	query, errQuery := o.query(arguments)
	body, mediaType, errBody := o.Body.encode(arguments)
	if err := cmp.Or(errPath, errQuery, errBody); err != nil {
		return nil, err
	}
	r, err := http.NewRequestWithContext(ctx, o.Method, o.Base.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.URL.RawQuery = query
	r.URL.RawPath = strings.TrimSuffix(o.Base.EscapedPath(), "/") + path
	r.URL.Path, err = url.PathUnescape(r.URL.RawPath)
	if err != nil {
		return nil, err
	}
	r.Header.Set("Accept", "application/json, */*;q=0.8")
	if mediaType != "" {
		r.Header.Set("Content-Type", mediaType)
	}
	return r, o.headers(arguments, r.Header)
}

var (
	pathParts = text.Pattern(placeholder + `|[^{]+|\{`)
	// Some servers decode a path before they resolve its dots, and some end a segment at a semicolon.
	dotSegment = text.Pattern(`(?i)(?:/|%2F|%5C)(?:\.|%252E){1,2}(?:$|/|%2F|%5C|;|%3B|%00)`)
)

func (o Operation) path(arguments *value.Object) (path string, err error) {
	path = pathParts().ReplaceAllStringFunc(o.Path, func(part string) string {
		i := slices.IndexFunc(o.Parameters, func(p Parameter) bool { return p.In == "path" && "{"+p.Name+"}" == part })
		if i < 0 {
			if literal, err := url.PathUnescape(part); err == nil {
				part = literal
			}
			return (&url.URL{Path: part}).EscapedPath()
		}
		p := o.Parameters[i]
		written := p.inPath(arguments.Get(p.Key))
		if written == "" {
			err = toolset.Invalidf("%s is a part of the path, and cannot be empty", p.Key)
		}
		return written
	})
	if dotSegment().MatchString(path) {
		err = toolset.Invalidf("an argument makes a . or .. in the path, which would lead elsewhere")
	}
	return path, err
}

// query refuses a name that is another's, as a free-form object could otherwise set it.
func (o Operation) query(arguments *value.Object) (string, error) {
	fixed := o.Base.Query()
	taken := func(name string) bool {
		declares := func(p Parameter) bool { return p.In == "query" && p.Name == name }
		return fixed.Has(name) || slices.ContainsFunc(o.Parameters, declares)
	}
	parts := []string{o.Base.RawQuery}
	for _, p := range o.Parameters {
		if p.In != "query" || arguments.Get(p.Key) == nil {
			continue
		}
		for _, pair := range p.pairs(arguments.Get(p.Key)) {
			name, _ := url.QueryUnescape(pair.name)
			if name != p.Name && taken(name) {
				return "", toolset.Invalidf("%s cannot have the key %q, which is another parameter's name", p.Key, name)
			}
			parts = append(parts, pair.String())
		}
	}
	return strings.TrimPrefix(strings.Join(parts, "&"), "&"), nil
}

func (o Operation) headers(arguments *value.Object, header http.Header) error {
	var cookies []string
	for _, p := range o.Parameters {
		switch given := arguments.Get(p.Key); {
		case given == nil:
		case p.In == "cookie":
			// An object's own keys would be further cookies.
			_, isObject := given.(*value.Object)
			p.Explode = p.Explode && !isObject
			for _, pair := range p.pairs(given) {
				cookies = append(cookies, pair.String())
			}
		case p.In == "header":
			text := p.joined(given, ",", func(s string) string { return s })
			if !httpguts.ValidHeaderFieldValue(text) {
				return toolset.Invalidf("%s goes into a header, and cannot hold a line break or a control character", p.Key)
			}
			header.Set(p.Name, text)
		}
	}
	if cookies != nil {
		header.Set("Cookie", strings.Join(cookies, "; "))
	}
	return nil
}
