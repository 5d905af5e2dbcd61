package load

import (
	"strings"
	"unicode"
)

// SwallowsLines reports whether a // comment, at a code point of the node's string, holds text that was written
// apart from it: on a later line that YAML folded, or in another string that CUE joined to it.
func (n *Node) SwallowsLines(codePoint int, comment string) bool {
	comment = strings.TrimSpace(comment)
	if strings.Contains(comment, "\r") { // to the expression's parser, only LF ends a line
		return true
	}
	text, _ := n.Text()
	offsets := n.offsets()
	if len(offsets) < len([]rune(text)) {
		return !n.hasLineWith(comment)
	}
	letters := []rune(comment)
	previous := offsets[codePoint]
	for i, r := range letters {
		if unicode.IsSpace(r) {
			continue
		}
		at := offsets[codePoint+i]
		startsLine := strings.Contains(n.Pos.File.Text[previous:at], "\n")
		if startsLine && !strings.HasPrefix(string(letters[i:]), "//") {
			return true
		}
		previous = at
	}
	return false
}

// hasLineWith reports whether a text stands in one piece in the files that the node was made from.
func (n *Node) hasLineWith(text string) bool {
	if n.Package != nil {
		for _, file := range n.Package.files {
			if strings.Contains(file.Text, text) {
				return true
			}
		}
	}
	return strings.Contains(n.Pos.File.Text, text)
}
