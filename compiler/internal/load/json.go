package load

import (
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/conductor/conductor/compiler/internal/diag"
)

// parseJSON takes comments and trailing commas, as editors' JSON does.
func parseJSON(file *diag.File, diags *diag.List) []*Node {
	if strings.TrimSpace(file.Text) == "" {
		return []*Node{{Kind: Scalar, Pos: diag.Whole(file.Path)}}
	}
	root, err := hujson.Parse([]byte(file.Text + "\n"))
	if err != nil {
		var line, column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column)
		at := file.At(line, 1)
		at.Offset += max(0, column-1)
		_, reason, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
		diags.Errorf(at, "syntax", "not valid JSON: %.200s", reason)
		return nil
	}
	return []*Node{fromJSON(root, file, 0, diags)}
}

func fromJSON(v hujson.Value, file *diag.File, depth int, diags *diag.List) *Node {
	n := &Node{Kind: Scalar, Pos: diag.Pos{File: file, Offset: v.StartOffset}}
	if depth > maxDepth {
		return tooDeep(n.Pos, diags)
	}
	switch v := v.Value.(type) {
	case *hujson.Object:
		n.Kind = Map
		first := map[string]diag.Pos{}
		for _, m := range v.Members {
			key := m.Name.Value.(hujson.Literal).String()
			at := diag.Pos{File: file, Offset: m.Name.StartOffset}
			n.add(Member{key, at, fromJSON(m.Value, file, depth+1, diags)}, first, diags)
		}
	case *hujson.Array:
		n.Kind = List
		for _, item := range v.Elements {
			n.Items = append(n.Items, fromJSON(item, file, depth+1, diags))
		}
	case hujson.Literal:
		switch v.Kind() {
		case '"':
			n.Value = v.String()
		case 't', 'f':
			n.Value = v.Bool()
		case '0':
			return number(string(v), n.Pos, diags)
		}
	}
	return n
}
