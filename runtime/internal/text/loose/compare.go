package loose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// Difference says how v, at path, fails to be a reading of the document, or
// gives "". Where the structure is a guess, v may have another, but must hold
// the same words, numbers and signs in the same order.
func (d *Document) Difference(path string, v value.Value) string {
	difference := d.root.difference(path, v)
	if difference == "" || !d.shaky {
		return difference
	}
	leaves := map[string]value.Value{}
	given := treeOf(v)
	given.walk("", func(path string, n *node) { leaves[path] = n.build() })
	moved := ""
	d.root.walk("", func(at string, n *node) {
		// The last string before the doubt may be the cause of it.
		got, found := leaves[at]
		own, _ := n.value.(string)
		if longer, _ := got.(string); n.sure && moved == "" && (!found || !n.reads(got) && (own == "" || !strings.HasPrefix(longer, own))) && !isCounted(n, got) {
			moved = fmt.Sprintf("%s should be %s", strings.TrimSuffix(path+"."+at, "."), value.Brief(n.build()))
		}
	})
	if moved != "" {
		return moved
	}
	if sameTokens(d.root.tokens(nil), given.tokens(nil)) {
		return d.changedSigns(path, given)
	}
	return difference
}

// isCounted lets the 1 of 1,000 become 1000; the digits are compared after.
func isCounted(n *node, got value.Value) bool {
	_, numeric := value.Decimal(n.value)
	own, longer := string(value.Marshal(n.value)), strings.Trim(string(value.Marshal(got)), `"`)
	return numeric && len(longer) > len(own) && strings.HasPrefix(longer, own)
}

func (n *node) reads(v value.Value) bool {
	return value.Equal(n.build(), v) || slices.ContainsFunc(n.also, func(other value.Value) bool { return value.Equal(other, v) })
}

func (n *node) difference(path string, v value.Value) string {
	object, isObject := v.(*value.Object)
	list, isList := v.([]value.Value)
	switch {
	case n.kind == '{' && isObject:
		return n.memberDifference(path, object)
	case n.kind == '[' && isList:
		for i, item := range n.children[:min(len(n.children), len(list))] {
			if difference := item.difference(value.Item(path, i), list[i]); difference != "" {
				return difference
			}
		}
		if len(list) != len(n.children) {
			return fmt.Sprintf("%s has %d items, but the text has %d", path, len(list), len(n.children))
		}
	case !n.reads(v):
		return fmt.Sprintf("%s is %s, but the text has %s", path, value.Brief(v), value.Brief(n.build()))
	}
	return ""
}

func (n *node) memberDifference(path string, object *value.Object) string {
	own := map[string]bool{}
	for _, member := range n.children {
		at := value.Member(path, member.key)
		if own[member.key] = true; object.Has(member.key) {
			if difference := member.difference(at, object.Get(member.key)); difference != "" {
				return difference
			}
		} else if !member.optional {
			return at + " is lost"
		}
	}
	for key := range object.All() {
		if !own[key] {
			return value.Member(path, key) + " is not in the text"
		}
	}
	return ""
}

func treeOf(v value.Value) *node {
	switch v := v.(type) {
	case *value.Object:
		n := &node{kind: '{'}
		for key, member := range v.All() {
			child := treeOf(member)
			child.key, n.children = key, append(n.children, child)
		}
		return n
	case []value.Value:
		n := &node{kind: '['}
		for _, item := range v {
			n.children = append(n.children, treeOf(item))
		}
		return n
	}
	return &node{value: v}
}

// token is a word, a number or a sign of a key or a value. Those of JSON's own syntax are left out.
type token struct {
	text string
	// typed marks a whole value that is not a string.
	typed bool
	also  []string
	// optional marks what a repair may leave out.
	optional bool
}

var piece = text.Pattern(`-?[\pL\pM\pN_]+(?:\.\d+)?|[^\s"'“”‘’,:;{}\[\]\\]`)

func (n *node) tokens(all []token) []token {
	words := func(s string, optional bool) {
		for _, word := range piece().FindAllString(s, -1) {
			all = append(all, token{text: word, optional: optional})
		}
	}
	words(n.key, n.optional)
	own, isText := n.value.(string)
	var also []string
	for _, other := range n.also {
		also = append(also, strings.Trim(string(value.Marshal(other)), `"`))
	}
	switch {
	case n.kind != 0:
		for _, child := range n.children {
			all = child.tokens(all)
		}
	case n.also != nil && (n.bare || !isText):
		all = append(all, token{text: strings.Trim(string(value.Marshal(n.value)), `"`), also: also, optional: n.value == nil || n.optional})
	case isText:
		words(own, false)
	default:
		all = append(all, token{text: string(value.Marshal(n.value)), typed: true})
	}
	return all
}

// sameTokens lets the text's 1 and 000 be the answer's 1000, and its strings become what they spell.
func sameTokens(read, given []token) bool {
	for len(read) > 0 {
		own, next := read[0], token{}
		if read = read[1:]; len(given) > 0 {
			next = given[0]
		}
		for len(read) > 0 && own.typed && len(own.text) < len(next.text) {
			group := append([]string{read[0].text}, read[0].also...)
			if i := slices.IndexFunc(group, func(g string) bool {
				return len(g) >= 3 && text.IsDigit(rune(g[0])) && strings.HasPrefix(next.text, own.text+g)
			}); i >= 0 {
				own.text, read = own.text+group[i], read[1:]
			} else if read[0].optional {
				read = read[1:]
			} else {
				break
			}
		}
		switch {
		case len(given) > 0 && (own.text == next.text && (next.typed || !own.typed) || slices.Contains(own.also, next.text)):
			given = given[1:]
		case !own.optional:
			return false
		}
	}
	return len(given) == 0
}
