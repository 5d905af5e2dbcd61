package load

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"cuelang.org/go/cue"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/runtime/value"
)

// Kind is what a node holds.
type Kind int

// The kinds of node.
const (
	// Broken stands where a fault was reported already.
	Broken Kind = iota
	Scalar
	List
	Map
	// Type is a command's input or output in a CUE file.
	Type
)

// The deepest nesting in a file. An example's value may have most of it.
const maxDepth = 100

// Node is a value in a definition file.
type Node struct {
	Kind    Kind
	Pos     diag.Pos
	Value   value.Value
	Items   []*Node
	Members []Member
	// Overridden has the members that a YAML merge key brought, and that another of the same key replaced.
	Overridden []Member
	// Plain is a YAML scalar as it was typed, if that was without quotes.
	Plain string
	// Comment is what YAML took for a comment after a plain scalar, from its space on.
	Comment string
	// Incomplete marks a CUE struct or list of which a part failed.
	Incomplete bool
	// CUE is the value of a Type, or of a struct. Package is set for those, and for a CUE string.
	CUE     cue.Value
	Package *Package
}

// Member is a key of a mapping with its value. Pos is the place of the key.
type Member struct {
	Key string
	Pos diag.Pos
	*Node
}

// Get returns the value of a key, or nil.
func (n *Node) Get(key string) *Node {
	for _, m := range n.Members {
		if m.Key == key {
			return m.Node
		}
	}
	return nil
}

// IsBroken reports whether the node, or one within it, stands for a fault.
func (n *Node) IsBroken() bool {
	return n.Kind == Broken || n.Incomplete ||
		slices.ContainsFunc(n.Items, (*Node).IsBroken) ||
		slices.ContainsFunc(n.Members, func(m Member) bool { return m.IsBroken() })
}

// IsNull reports whether the node is null, as a YAML key with no value is.
func (n *Node) IsNull() bool { return n.Kind == Scalar && n.Value == nil && n.Plain == "" }

// Text returns the node as a string. What YAML retyped, such as 01234, is given as typed.
func (n *Node) Text() (string, bool) {
	if s, ok := n.Value.(string); ok {
		return s, true
	}
	return n.Plain, n.Plain != ""
}

// Describe names what the node is, for a message.
func (n *Node) Describe() string {
	switch {
	case n.Kind == List:
		return "a list"
	case n.Kind != Scalar:
		return "a mapping"
	case n.IsNull():
		return "empty"
	case n.Value == nil:
		return n.Plain
	}
	return value.Brief(n.Value)
}

// Within returns the place in the file of a code point of the node's string, or of the next that is no space.
func (n *Node) Within(codePoint int) diag.Pos {
	text, _ := n.Text()
	offsets := n.offsets()
	found := n.Pos
	for i, r := range []rune(text) {
		if unicode.IsSpace(r) {
			continue
		}
		if i >= len(offsets) {
			return n.Pos // built by interpolation, or written elsewhere
		}
		found.Offset = offsets[i]
		if i >= codePoint {
			break
		}
	}
	return found
}

// offsets returns where in the file each code point of the node's string is, as far as it can be followed.
// Quoting and folding change white space and add escapes, but keep the other
// characters in order, so those are matched one by one.
func (n *Node) offsets() []int {
	text, _ := n.Text()
	source := n.Pos.File.Text
	at, escapes := contentStart(source, n.Pos.Offset, n.Plain != "")
	var offsets []int
	for _, r := range text {
		start := at
		if !unicode.IsSpace(r) {
			start, at = nextCharacter(source, at, r, escapes)
		}
		if start < 0 {
			break
		}
		offsets = append(offsets, start)
	}
	return offsets
}

// contentStart steps over a string's opening, and reports whether backslashes escape in it.
func contentStart(source string, at int, plain bool) (int, bool) {
	if at < 0 || at >= len(source) {
		return len(source), false
	}
	if source[at] == '&' { // a YAML anchor
		afterName := strings.TrimLeftFunc(source[at:], func(r rune) bool { return !unicode.IsSpace(r) })
		at = len(source) - len(strings.TrimLeft(afterName, " \n"))
	}
	rest := source[at:]
	raw := strings.TrimLeft(rest, "#")
	switch {
	case plain:
		return at, false
	case strings.HasPrefix(rest, "|"), strings.HasPrefix(rest, ">"), strings.HasPrefix(raw, `"""`):
		return at + strings.IndexByte(rest+"\n", '\n'), strings.HasPrefix(rest, `"`)
	}
	return min(len(source), at+len(rest)-len(raw)+1), strings.HasPrefix(rest, `"`)
}

// hexDigitsAfter has the length of the escapes that spell a code point, by their letter.
var hexDigitsAfter = map[byte]int{'x': 2, 'u': 4, 'U': 8}

// nextCharacter finds r as the next thing after white space, or gives -1.
func nextCharacter(source string, at int, r rune, escapes bool) (start, next int) {
	for at < len(source) {
		c, size := utf8.DecodeRuneInString(source[at:])
		switch {
		case unicode.IsSpace(c):
			at += size
		case escapes && c == '\\' && at+1 < len(source):
			if strings.IndexByte("nrt \n", source[at+1]) < 0 {
				return at, min(len(source), at+2+hexDigitsAfter[source[at+1]])
			}
			at += 2
		case c == r:
			return at, at + size
		case c == '\'': // the second of YAML's doubled quotes
			at += size
		default:
			return -1, 0
		}
	}
	return -1, 0
}

// add appends a member, unless its key is taken.
func (n *Node) add(m Member, first map[string]diag.Pos, diags *diag.List) {
	if earlier, repeated := first[m.Key]; repeated {
		diags.Errorf(m.Pos, "repeated-key", "the key %q is repeated; it was first given at %s", m.Key, earlier)
		return
	}
	first[m.Key] = m.Pos
	n.Members = append(n.Members, m)
}

func tooDeep(at diag.Pos, diags *diag.List) *Node {
	diags.Errorf(at, "limit", "this is nested more than %d levels deep; flatten it", maxDepth)
	return &Node{Pos: at}
}

func number(text string, at diag.Pos, diags *diag.List) *Node {
	v, err := value.ParseNumber(text)
	if err != nil {
		diags.Errorf(at, "limit", "%v", err)
		return &Node{Pos: at}
	}
	return &Node{Kind: Scalar, Pos: at, Value: v}
}
