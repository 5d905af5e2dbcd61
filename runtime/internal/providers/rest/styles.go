package rest

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/value"
)

// The styles are those of OpenAPI's Parameter Object.

type pair struct{ name, text string }

func (p pair) String() string { return p.name + "=" + p.text }

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// scalar writes a number as servers read it: 2.0 and 2e0 as 2.
func scalar(v value.Value) string {
	if text, isText := v.(string); isText || v == nil {
		return text
	}
	const mostZeros = 100
	number, isNumber := value.Decimal(v)
	if isNumber && number.Exponent > -mostZeros && number.Exponent < mostZeros {
		var reduced apd.Decimal
		reduced.Reduce(number)
		return reduced.Text('f')
	}
	return string(value.Marshal(v))
}

// members returns the parts of a list or an object. Those of a list, or of anything else, have no name.
func (p Parameter) members(v value.Value, escape func(string) string) (parts []pair, named bool) {
	if p.AsJSON {
		v = string(value.Marshal(v))
	}
	switch v := v.(type) {
	case *value.Object:
		for name, member := range v.All() {
			if member != nil {
				parts = append(parts, pair{escape(name), escape(scalar(member))})
			}
		}
		return parts, true
	case []value.Value:
		for _, item := range v {
			parts = append(parts, pair{text: escape(scalar(item))})
		}
		return parts, false
	}
	return []pair{{text: escape(scalar(v))}}, false
}

func (p Parameter) joined(v value.Value, separator string, escape func(string) string) string {
	parts, named := p.members(v, escape)
	var words []string
	for _, part := range parts {
		switch {
		case named && p.Explode:
			words = append(words, part.String())
		case named:
			words = append(words, part.name, part.text)
		default:
			words = append(words, part.text)
		}
	}
	return strings.Join(words, separator)
}

func (p Parameter) inPath(v value.Value) string {
	switch {
	case p.Style == "label" && p.Explode:
		return "." + p.joined(v, ".", escape)
	case p.Style == "label":
		return "." + p.joined(v, ",", escape)
	case p.Style != "matrix":
		return p.joined(v, ",", escape)
	}
	var out strings.Builder
	for _, pair := range p.pairs(v) {
		out.WriteString(";" + strings.TrimSuffix(pair.String(), "="))
	}
	return out.String()
}

// pairs writes a value for a query or a form.
func (p Parameter) pairs(v value.Value) []pair {
	name := escape(p.Name)
	if p.Style == "deepObject" && !p.AsJSON {
		return deep(name, v)
	}
	parts, named := p.members(v, escape)
	if !p.Explode && len(parts) > 0 {
		return []pair{{name, p.joined(v, p.delimiter(), escape)}}
	}
	if !named {
		for i := range parts {
			parts[i].name = name
		}
	}
	return parts
}

func (p Parameter) delimiter() string {
	switch p.Style {
	case "spaceDelimited":
		return "%20"
	case "pipeDelimited":
		return "%7C"
	}
	return ","
}

// deep goes on below the one level that OpenAPI defines, as the APIs that use this style do.
func deep(name string, v value.Value) (pairs []pair) {
	switch v := v.(type) {
	case nil:
	case *value.Object:
		for key, member := range v.All() {
			pairs = append(pairs, deep(name+escape("["+key+"]"), member)...)
		}
	case []value.Value:
		for i, item := range v {
			pairs = append(pairs, deep(name+escape(fmt.Sprintf("[%d]", i)), item)...)
		}
	default:
		pairs = []pair{{name, escape(scalar(v))}}
	}
	return pairs
}
