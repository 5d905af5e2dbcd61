package mutate

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/value"
)

// choices returns the schemas that s stands for: itself, or its reference's or its alternatives'.
func (m *mutator) choices(s *value.Object, depth int) []*value.Object {
	if name, ok := strings.CutPrefix(s.Text("$ref"), "#/$defs/"); ok && depth < 8 {
		return m.choices(m.root.Object("$defs").Object(name), depth+1)
	}
	var all []*value.Object
	for _, choice := range slices.Concat(s.List("anyOf"), s.List("oneOf")) {
		if choice, ok := choice.(*value.Object); ok && !s.Has("properties") && depth < 8 {
			all = append(all, m.choices(choice, depth+1)...)
		}
	}
	if all == nil {
		return []*value.Object{s}
	}
	return all
}

// resolve returns the choice that v belongs to.
func (m *mutator) resolve(s *value.Object, v value.Value) *value.Object {
	all := m.choices(s, 0)
	object, _ := v.(*value.Object)
	for _, choice := range all {
		types, kind := choice.OneOrList("type"), value.TypeName(v)
		unknownKey := slices.ContainsFunc(object.Keys(), func(key string) bool { return !choice.Object("properties").Has(key) })
		if (slices.Contains(types, value.Value(kind)) || kind == "number" && slices.Contains(types, "integer")) && (!unknownKey || choice.Get("additionalProperties") != false) {
			return choice
		}
	}
	return all[0]
}

func (m *mutator) allowsNull(s *value.Object) bool {
	return slices.ContainsFunc(m.choices(s, 0), func(choice *value.Object) bool {
		return choice.OneOrList("type") == nil || slices.Contains(choice.OneOrList("type"), "null")
	})
}

// word is one that no text has.
func (m *mutator) word() string {
	syllables := strings.Fields("zor vex quil dran mip thal grum wos")
	m.random.Shuffle(len(syllables), func(i, j int) { syllables[i], syllables[j] = syllables[j], syllables[i] })
	return strings.Join(syllables[:2], "")
}

var ofFormat = map[string]string{
	"date": "1987-11-23", "date-time": "1987-11-23T08:41:00Z", "time": "08:41:00Z", "email": "zorvex@example.net", "uri": "https://zorvex.example.net/",
	"uuid": "7d9f1c52-3b6e-4a80-9c41-5e2f8a6b0d13", "ipv4": "192.0.2.173", "ipv6": "2001:db8::ad", "duration": "P173D",
}

// invent returns a value that fits s as far as its type and bounds go, and is not null if it can be.
func (m *mutator) invent(s *value.Object, depth int) value.Value {
	for _, choice := range m.choices(s, 0) {
		if s = choice; choice.Text("type") != "null" {
			break
		}
	}
	notNull := func(v value.Value) bool { return v != nil && v != "null" }
	if i := slices.IndexFunc(s.List("enum"), func(v value.Value) bool { return v != nil }); i >= 0 {
		return s.List("enum")[i]
	}
	types := append(slices.Clone(s.OneOrList("type")), "string")
	switch kind := types[slices.IndexFunc(types, notNull)]; {
	case s.Has("const"):
		return s.Get("const")
	case kind == "boolean":
		return true
	case kind == "integer" || kind == "number":
		return m.inventNumber(s)
	case depth > 4 && (kind == "array" || kind == "object"):
		return nil
	case kind == "array":
		return []value.Value{m.invent(s.Object("items"), depth+1)}
	case kind == "object":
		object := &value.Object{}
		for _, name := range s.List("required") {
			name, _ := name.(string)
			object.Set(name, m.invent(s.Object("properties").Object(name), depth+1))
		}
		return object
	}
	return cmp.Or(ofFormat[s.Text("format")], m.word())
}

func (m *mutator) inventNumber(s *value.Object) value.Value {
	n := 7000 + m.random.IntN(1000)
	if order, bounded := value.Compare(n, s.Get("maximum")); bounded && order > 0 {
		return s.Get("maximum")
	}
	if order, bounded := value.Compare(n, s.Get("minimum")); bounded && order < 0 {
		return s.Get("minimum")
	}
	return n
}

// variants returns what a scalar may be corrupted into. Some may not fit the schema.
func (m *mutator) variants(v value.Value, s *value.Object) []value.Value {
	if others := slices.DeleteFunc(slices.Clone(s.List("enum")), func(c value.Value) bool { return value.Equal(c, v) }); len(others) > 0 {
		return append(others[:min(len(others), 2*sampled)], m.word())
	}
	switch v := v.(type) {
	case bool:
		return []value.Value{!v}
	case string:
		letters := []rune(v)
		all := []value.Value{"", m.invent(s, 0), string(letters[:len(letters)/2]), v + " " + m.word()}
		for _, class := range []func(rune) bool{unicode.IsDigit, unicode.IsLetter} {
			all = append(all, m.altered(letters, class))
		}
		return all
	}
	n, _ := value.Decimal(v)
	changed := func(op func(result, a, b *apd.Decimal) (apd.Condition, error), by *apd.Decimal) value.Value {
		result := new(apd.Decimal)
		_, _ = op(result, n, by) // exact, at no set precision
		return value.FromDecimal(result)
	}
	step := apd.New(1, min(n.Exponent, 0))
	return []value.Value{0, m.inventNumber(s), changed(apd.BaseContext.Add, step), changed(apd.BaseContext.Sub, step), changed(apd.BaseContext.Mul, apd.New(-10, 0))}
}

// altered changes one character of a class to its neighbour. For digits it takes the last, so that a date stays one.
func (m *mutator) altered(letters []rune, class func(rune) bool) string {
	var places []int
	for i, r := range letters {
		if class(r) {
			places = append(places, i)
		}
	}
	if places == nil {
		return string(letters)
	}
	at := places[m.random.IntN(len(places))]
	if class('0') {
		at = places[len(places)-1]
	}
	changed := slices.Clone(letters)
	if changed[at]--; !class(changed[at]) || letters[at] == '1' {
		changed[at] += 2
	}
	return string(changed)
}

// Loosened returns a schema without its bounds, choices of constants and patterns.
func Loosened(s *value.Object) *value.Object {
	out := s.Without("enum", "const", "pattern", "format", "not", "allOf", "minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
		"multipleOf", "minItems", "maxItems", "uniqueItems", "contains", "minProperties", "maxProperties")
	for _, keyword := range []string{"items", "additionalProperties"} {
		if below := s.Object(keyword); below != nil {
			out.Set(keyword, Loosened(below))
		}
	}
	if s.Has("properties") {
		fields := s.Object("properties").Without()
		for name, below := range fields.All() {
			if below, ok := below.(*value.Object); ok {
				fields.Set(name, Loosened(below))
			}
		}
		out.Set("properties", fields)
	}
	return out
}
