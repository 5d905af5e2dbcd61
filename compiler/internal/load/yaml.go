package load

import (
	"cmp"
	"errors"
	"io"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"
	"go.yaml.in/yaml/v3"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/runtime/value"
)

// The most nodes that a file's aliases may expand to.
const maxAliased = 100_000

var versionDirective = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^%YAML 1\.2`) })

type yamlReader struct {
	file      *diag.File
	diags     *diag.List
	expanding []*yaml.Node
	aliased   int
}

func parseYAML(file *diag.File, diags *diag.List) []*Node {
	r := &yamlReader{file: file, diags: diags}
	// The library reads YAML 1.2, but takes only 1.1 in a directive.
	dec := yaml.NewDecoder(strings.NewReader(versionDirective().ReplaceAllString(file.Text, "%YAML 1.1")))
	var roots []*Node
	for {
		var doc yaml.Node
		err := dec.Decode(&doc)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			r.syntaxError(err)
			return roots
		}
		root := r.node(doc.Content[0], 0)
		if r.aliased > maxAliased {
			return nil
		}
		if !root.IsNull() {
			roots = append(roots, root)
		}
	}
	if roots == nil {
		return []*Node{{Kind: Scalar, Pos: diag.Whole(file.Path)}}
	}
	return roots
}

func (r *yamlReader) node(y *yaml.Node, depth int) *Node {
	n := &Node{Pos: r.file.At(y.Line, y.Column)}
	if len(r.expanding) > 0 && !r.countAliased() {
		return n
	}
	if depth > maxDepth {
		return tooDeep(n.Pos, r.diags)
	}
	switch y.Kind {
	case yaml.AliasNode:
		if slices.Contains(r.expanding, y) {
			r.diags.Errorf(n.Pos, "syntax", "the alias *%s is inside what it names", y.Value)
			return n
		}
		r.expanding = append(r.expanding, y)
		defer func() { r.expanding = r.expanding[:len(r.expanding)-1] }()
		return r.node(y.Alias, depth)
	case yaml.SequenceNode:
		n.Kind = List
		for _, item := range y.Content {
			n.Items = append(n.Items, r.node(item, depth+1))
		}
	case yaml.MappingNode:
		r.mapping(n, y, depth)
	default:
		return r.scalar(n, y)
	}
	return n
}

// countAliased counts a node that an alias brought, and reports whether it is within the limit.
func (r *yamlReader) countAliased() bool {
	r.aliased++
	if r.aliased == maxAliased+1 {
		outer := r.expanding[0]
		r.diags.Errorf(r.file.At(outer.Line, outer.Column), "limit",
			"the file's aliases expand to more than %d values; use fewer", maxAliased)
	}
	return r.aliased <= maxAliased
}

func (r *yamlReader) mapping(n *Node, y *yaml.Node, depth int) {
	n.Kind = Map
	first := map[string]diag.Pos{}
	var merged []*Node
	for i := 0; i < len(y.Content); i += 2 {
		key, member := y.Content[i], r.node(y.Content[i+1], depth+1)
		at := r.file.At(key.Line, key.Column)
		switch {
		case key.Tag == "!!merge" && member.Kind == List:
			merged = append(merged, member.Items...)
		case key.Tag == "!!merge":
			merged = append(merged, member)
		case key.Kind == yaml.ScalarNode:
			n.add(Member{key.Value, at, member}, first, r.diags)
		default:
			n.Kind = Broken
			r.diags.Errorf(n.Pos, "changed-by-quoting",
				"YAML reads this as a mapping, not as text; %s", quoted(n.Pos.Rest()))
		}
	}
	for _, source := range merged {
		if source.Kind != Map && source.Kind != Broken {
			r.diags.Errorf(source.Pos, "bad-value", "<< merges mappings, but this is %s", source.Describe())
		}
		n.Overridden = append(n.Overridden, source.Overridden...)
		for _, m := range source.Members {
			if _, given := first[m.Key]; given {
				n.Overridden = append(n.Overridden, m)
			} else {
				n.add(m, first, r.diags)
			}
		}
	}
}

// quoted says how to write a text so that YAML leaves it alone.
func quoted(text string) string {
	return "put it in single quotes: '" + strings.ReplaceAll(strings.TrimSpace(text), "'", "''") + "'"
}

// Quoted says how to write a plain scalar, with its comment, so that YAML leaves it alone.
func (n *Node) Quoted() string {
	if n.Kind != Scalar {
		return quoted(n.Pos.Rest())
	}
	return quoted(n.Plain + n.Comment)
}

func (r *yamlReader) scalar(n *Node, y *yaml.Node) *Node {
	line := n.Pos.Rest()
	if strings.HasPrefix(line, "!") && !strings.HasPrefix(line, "!!str ") {
		r.diags.Errorf(n.Pos, "changed-by-quoting", "YAML reads a leading ! as a tag and drops it; %s", quoted(line))
		return n
	}
	if y.Anchor != "" && strings.HasPrefix(line, "&&") {
		r.diags.Errorf(n.Pos, "changed-by-quoting",
			"YAML reads a leading & as an anchor and drops it; %s", quoted(line))
		return n
	}
	n.Kind, n.Value = Scalar, y.Value
	if y.Style != 0 {
		return n
	}
	if y.Tag == "!!null" {
		n.Value = nil
		return n
	}
	n.Plain = y.Value
	n.Comment = commentAfter(n)
	switch y.Tag {
	case "!!bool":
		n.Value = strings.EqualFold(y.Value, "true")
	case "!!int", "!!float":
		n.Value = yamlNumber(y.Value)
	}
	return n
}

// commentAfter returns the comment on the line where a plain scalar ends, with the space before it, or "".
func commentAfter(n *Node) string {
	fromLastLetter := n.Within(len(n.Plain)).Rest()
	_, size := utf8.DecodeLastRuneInString(n.Plain)
	lastLetter := cmp.Or(n.Plain[len(n.Plain)-size:], " ")
	_, after, _ := strings.Cut(fromLastLetter, lastLetter)
	if !strings.HasPrefix(strings.TrimLeft(after, " \t"), "#") {
		return ""
	}
	return after
}

// yamlNumber returns nil for what has no one JSON reading, such as 010 or .inf.
func yamlNumber(text string) value.Value {
	text = strings.ReplaceAll(text, "_", "")
	digits := strings.TrimLeft(text, "+-")
	mayBeOctal := len(digits) > 1 && digits[0] == '0' && '0' <= digits[1] && digits[1] <= '9'
	if mayBeOctal || len(text) > value.MaxDigits {
		return nil
	}
	if n, ok := new(big.Int).SetString(text, 0); ok {
		text = n.String()
	}
	d, _, err := apd.NewFromString(text)
	if err != nil || d.Form != apd.Finite {
		return nil
	}
	n, _ := value.ParseNumber(d.Text('G'))
	return n
}
