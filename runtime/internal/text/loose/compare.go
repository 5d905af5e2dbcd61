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
	if d.other != nil && d.other.Difference(path, v) == "" {
		return ""
	}
	difference := d.root.difference(path, v)
	if difference == "" || !d.shaky {
		return difference
	}
	given := treeOf(v)
	if moved := d.firstMoved(path, given); moved != "" {
		return moved
	}
	if sameTokens(d.root.tokens(nil), given.tokens(nil)) {
		return d.changedSigns(path, given)
	}
	return difference
}

// firstMoved names a value that was read before any doubt, and that given does not have in its place, or gives "".
func (d *Document) firstMoved(path string, given *node) (moved string) {
	leaves := map[string]value.Value{}
	given.walk("", func(at string, n *node) { leaves[at] = n.build() })
	d.root.walk("", func(at string, n *node) {
		if !n.sure || moved != "" {
			return
		}
		got, found := leaves[at]
		if found && (n.reads(got) || n.startsString(got)) || n.startsNumber(got) {
			return
		}
		moved = fmt.Sprintf("%s should be %s", strings.TrimSuffix(path+"."+at, "."), value.Brief(n.build()))
	})
	return moved
}

// startsString lets a string grow, since the last one before the doubt may be the cause of it.
func (n *node) startsString(got value.Value) bool {
	own, _ := n.value.(string)
	longer, _ := got.(string)
	return own != "" && strings.HasPrefix(longer, own)
}

// startsNumber lets the 1 of 1,000 become 1000; the digits are compared after.
func (n *node) startsNumber(got value.Value) bool {
	_, numeric := value.Decimal(n.value)
	own, longer := string(value.Marshal(n.value)), unquotedJSON(got)
	return numeric && len(longer) > len(own) && strings.HasPrefix(longer, own)
}

func (n *node) reads(v value.Value) bool {
	equals := func(reading value.Value) bool { return value.Equal(reading, v) }
	return equals(n.build()) || slices.ContainsFunc(n.also, equals)
}

func unquotedJSON(v value.Value) string { return strings.Trim(string(value.Marshal(v)), `"`) }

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
		own[member.key] = true
		if object.Has(member.key) {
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
			child.key = key
			n.children = append(n.children, child)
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
	// bound marks a word with nothing before it, in its string, that could part two items. opensItem marks the first
	// word of an item.
	bound, opensItem bool
}

var piece = text.Pattern(`-?[\pL\pM\pN_]+(?:\.\d+)?|[^\s"'“”‘’,:;{}\[\]\\]`)

func (n *node) tokens(all []token) []token {
	words := func(s string, optional bool) {
		end := 0
		for i, word := range piece().FindAllStringIndex(s, -1) {
			gap := strings.Trim(s[end:word[0]], " ")
			end = word[1]
			all = append(all, token{
				text: s[word[0]:end], optional: optional,
				bound: i > 0 && !n.bare && (gap == "" || gap == `"` || gap == "'"), opensItem: i == 0 && n.key == "",
			})
		}
	}
	words(n.key, n.optional)
	own, isText := n.value.(string)
	var also []string
	for _, other := range n.also {
		also = append(also, unquotedJSON(other))
	}
	switch {
	case n.kind != 0:
		for _, child := range n.children {
			all = child.tokens(all)
		}
	case n.also != nil && (n.bare || !isText):
		all = append(all, token{text: unquotedJSON(n.value), also: also, optional: n.value == nil || n.optional})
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
		own := read[0]
		read = read[1:]
		if len(given) > 0 {
			if own.typed {
				own.text, read = joinGroups(own.text, read, given[0].text)
			}
			if own.mayBecome(given[0]) {
				given = given[1:]
				continue
			}
		}
		if !own.optional {
			return false
		}
	}
	return len(given) == 0
}

func (t token) mayBecome(given token) bool {
	if t.bound && given.opensItem {
		return false
	}
	return t.text == given.text && (given.typed || !t.typed) || slices.Contains(t.also, given.text)
}

// joinGroups adds groups of digits to a number while that leads to the wanted one, and returns the tokens left.
func joinGroups(number string, rest []token, wanted string) (string, []token) {
	for len(rest) > 0 && len(number) < len(wanted) {
		spellings := append([]string{rest[0].text}, rest[0].also...)
		i := slices.IndexFunc(spellings, func(group string) bool {
			return len(group) >= 3 && text.IsDigit(rune(group[0])) && strings.HasPrefix(wanted, number+group)
		})
		if i >= 0 {
			number += spellings[i]
		} else if !rest[0].optional {
			break
		}
		rest = rest[1:]
	}
	return number, rest
}
