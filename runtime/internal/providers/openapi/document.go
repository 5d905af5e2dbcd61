package openapi

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/go-openapi/jsonpointer"
	"go.yaml.in/yaml/v3"

	"github.com/conductor/conductor/runtime/document"
)

// object is a part of a description, as JSON has it.
type object = map[string]any

// rawDescription is a description before the parser has seen it.
type rawDescription object

func parse(data []byte) (rawDescription, error) {
	doc, err := decode(document.Decode(data))
	switch version := fmt.Sprint(doc["openapi"]); {
	case doc["swagger"] != nil:
		return nil, errors.New("the description is Swagger 2.0; convert it to OpenAPI 3")
	case err != nil:
		return nil, fmt.Errorf("the description is not a mapping in JSON or YAML (%.200s); check spec_url", err.Error())
	case !strings.HasPrefix(version, "3"):
		return nil, errors.New("the description has no `openapi: 3.x`; check spec_url")
	case strings.Count(version, ".") < 2: // YAML has made a number of it
		doc["openapi"] = version + strings.Repeat(".0", 2-strings.Count(version, "."))
	}
	return doc, nil
}

func decode(data []byte) (doc object, err error) {
	if json.Valid(data) {
		err = json.Unmarshal(data, &doc)
		return doc, err
	}
	var root yaml.Node
	if err := yaml.Unmarshal(data, &root); err != nil {
		return nil, err
	}
	keepText(&root)
	err = root.Decode(&doc)
	return doc, err
}

// keepText has keys such as 200, and dates, stay the strings that JSON would have.
func keepText(n *yaml.Node) {
	for i, child := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0 && child.Tag != "!!merge"
		if child.Kind == yaml.ScalarNode && (isKey || child.Tag == "!!timestamp") {
			child.Tag = "!!str"
		}
		keepText(child)
	}
}

// place is where an operation is in a description. A path that refers to another file has no method yet.
type place struct{ path, method string }

func (p place) String() string { return strings.TrimSpace(strings.ToUpper(p.method) + " " + p.path) }

func (d rawDescription) places() []place {
	paths, _ := d["paths"].(object)
	var all []place
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		item, _ := paths[path].(object)
		for _, method := range []string{"$ref", "get", "post", "put", "patch", "delete", "head", "options", "query"} {
			if item[method] != nil && strings.HasPrefix(path, "/") {
				all = append(all, place{path, strings.TrimPrefix(method, "$ref")})
			}
		}
	}
	return all
}

// excerpt is some operations, and all that their requests refer to.
type excerpt struct {
	whole             rawDescription
	components, moved object
}

// requestKeys are those of an operation that its tool is made of.
var requestKeys = []string{
	"operationId", "summary", "description", "deprecated", "parameters", "requestBody", "servers",
}

func (d rawDescription) excerpt(places []place) object {
	e := excerpt{whole: d, components: object{}, moved: object{}}
	paths := object{}
	for _, p := range places {
		item, _ := d["paths"].(object)[p.path].(object)
		if paths[p.path] == nil {
			paths[p.path] = e.copy(only(item, "$ref", "parameters", "servers"))
		}
		if operation, _ := item[p.method].(object); operation != nil {
			paths[p.path].(object)[p.method] = e.copy(only(operation, requestKeys...))
		}
	}
	return object{"openapi": d["openapi"], "paths": paths, "components": e.components, "x-moved": e.moved}
}

func only(o object, keys ...string) object {
	kept := maps.Clone(o)
	maps.DeleteFunc(kept, func(key string, _ any) bool { return !slices.Contains(keys, key) })
	return kept
}

func (e excerpt) copy(v any) any {
	switch v := v.(type) {
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = e.copy(item)
		}
		return list
	case object:
		return e.copyObject(v)
	}
	return v
}

// copyObject leaves out what requests do not need, and what the parser might refuse.
func (e excerpt) copyObject(o object) object {
	out := make(object, len(o))
	for key, member := range o {
		ref, _ := member.(string)
		fields, isObject := member.(object)
		switch {
		case key == "$ref" && strings.HasPrefix(ref, "#/"):
			out[key] = e.follow(ref)
		case key == "properties" && isObject: // whose keys are names, and no keywords
			properties := make(object, len(fields))
			for name, field := range fields {
				properties[name] = e.copy(field)
			}
			out[key] = properties
		case key == "example", key == "examples", key == "discriminator", strings.HasPrefix(key, "x-"):
		default:
			out[key] = e.copy(member)
		}
	}
	return out
}

// follow brings along what a reference names, and returns where that now is.
func (e excerpt) follow(ref string) string {
	path, _ := url.PathUnescape(ref[1:])
	pointer, _ := jsonpointer.New(path)
	target, _, err := pointer.Get(object(e.whole))
	if err != nil || target == nil {
		return ref // the parser words the fault
	}
	var home object
	var name string
	if steps := pointer.DecodedTokens(); len(steps) == 3 && steps[0] == "components" {
		if e.components[steps[1]] == nil {
			e.components[steps[1]] = object{}
		}
		home = e.components[steps[1]].(object)
		name = steps[2]
	} else {
		home = e.moved
		name = fmt.Sprintf("%x", sha256.Sum256([]byte(path)))[:12]
		ref = "#/x-moved/" + name
	}
	if home[name] == nil {
		home[name] = object{} // it may refer to itself
		home[name] = e.copy(target)
	}
	return ref
}
