package mutate

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// word returns a made-up word, which no real text has.
func (m *mutator) word() string {
	syllables := strings.Fields("zor vex quil dran mip thal grum wos")
	m.random.Shuffle(len(syllables), func(i, j int) { syllables[i], syllables[j] = syllables[j], syllables[i] })
	return strings.Join(syllables[:2], "")
}

var sampleOfFormat = map[string]string{
	"date":      "1987-11-23",
	"date-time": "1987-11-23T08:41:00Z",
	"time":      "08:41:00Z",
	"duration":  "P173D",
	"email":     "zorvex@example.net",
	"uri":       "https://zorvex.example.net/",
	"uuid":      "7d9f1c52-3b6e-4a80-9c41-5e2f8a6b0d13",
	"ipv4":      "192.0.2.173",
	"ipv6":      "2001:db8::ad",
}

// invent returns a value that fits s as far as its type and bounds go, and is null only if nothing else fits.
func (m *mutator) invent(s *schema.Schema, depth int) value.Value {
	const deepest = 4
	s = choiceNotNull(m.root, s)
	for _, constant := range s.Enum() {
		if constant != nil {
			return constant
		}
	}
	if s.Has("const") {
		return s.Keyword("const")
	}
	switch kind := typeNotNull(s); {
	case kind == "boolean":
		return true
	case kind == "integer" || kind == "number":
		return m.inventNumber(s)
	case depth > deepest && (kind == "array" || kind == "object"):
		return nil
	case kind == "array":
		return []value.Value{m.invent(s.Items(), depth+1)}
	case kind == "object":
		object := &value.Object{}
		for _, name := range s.Required() {
			object.Set(name, m.invent(s.Property(name), depth+1))
		}
		return object
	}
	return cmp.Or(sampleOfFormat[s.Text("format")], m.word())
}

func (m *mutator) inventNumber(s *schema.Schema) value.Value {
	n := 7000 + m.random.IntN(1000)
	least, most := s.Keyword("minimum"), s.Keyword("maximum")
	if order, bounded := value.Compare(n, most); bounded && order > 0 {
		return most
	}
	if order, bounded := value.Compare(n, least); bounded && order < 0 {
		return least
	}
	return n
}

// variants returns what a scalar may be corrupted into. Some may not fit the schema.
func (m *mutator) variants(v value.Value, s *schema.Schema) []value.Value {
	const mostConstants = 6
	others := slices.DeleteFunc(slices.Clone(s.Enum()), func(c value.Value) bool { return value.Equal(c, v) })
	if len(others) > 0 {
		return append(others[:min(len(others), mostConstants)], m.word())
	}
	switch v := v.(type) {
	case bool:
		return []value.Value{!v}
	case string:
		letters := []rune(v)
		return []value.Value{
			"",
			m.invent(s, 0),
			string(letters[:len(letters)/2]),
			v + " " + m.word(),
			m.altered(letters, unicode.IsDigit),
			m.altered(letters, unicode.IsLetter),
		}
	}
	n, _ := value.Decimal(v)
	changed := func(op func(result, a, b *apd.Decimal) (apd.Condition, error), by *apd.Decimal) value.Value {
		result := new(apd.Decimal)
		_, _ = op(result, n, by) // exact, at no set precision
		return value.FromDecimal(result)
	}
	lastDigit := apd.New(1, min(n.Exponent, 0))
	return []value.Value{
		0,
		m.inventNumber(s),
		changed(apd.BaseContext.Add, lastDigit),
		changed(apd.BaseContext.Sub, lastDigit),
		changed(apd.BaseContext.Mul, apd.New(-10, 0)),
	}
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
	changed[at] = letters[at] - 1
	if !class(changed[at]) || letters[at] == '1' {
		changed[at] = letters[at] + 1
	}
	return string(changed)
}
