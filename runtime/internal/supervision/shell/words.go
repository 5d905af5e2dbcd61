package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// literal returns a word without its quotes, and reports whether nothing in it is expanded.
func literal(word *syntax.Word) (unquoted string, fixed bool) {
	if word == nil {
		return "", true
	}
	var out strings.Builder
	fixed = writeUnquoted(&out, word.Parts, "")
	return out.String(), fixed
}

func writeUnquoted(out *strings.Builder, parts []syntax.WordPart, escapable string) (fixed bool) {
	fixed = true
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			out.WriteString(unescape(part.Value, escapable))
		case *syntax.SglQuoted:
			content, _ := expand.Literal(nil, &syntax.Word{Parts: []syntax.WordPart{part}}) // nothing in it can fail
			out.WriteString(content)
		case *syntax.DblQuoted:
			innerFixed := writeUnquoted(out, part.Parts, "$`\"\\")
			fixed = fixed && innerFixed
		default:
			fixed = false
			_ = syntax.NewPrinter().Print(out, part) // a builder takes all
		}
	}
	return fixed
}

// unescape drops a backslash before any of the escapable characters, or before all if there are none.
func unescape(word, escapable string) string {
	var out strings.Builder
	for i := 0; i < len(word); i++ {
		if word[i] == '\\' && i+1 < len(word) && (escapable == "" || strings.IndexByte(escapable, word[i+1]) >= 0) {
			i++
		}
		out.WriteByte(word[i])
	}
	return out.String()
}

// A script is taken to have the same value of these as this program.
var pathVariables = []string{"HOME", "TMPDIR", "CONDUCTOR_HOME", "CLAUDE_PROJECT_DIR"}

// Resolve returns the absolute path that a word names, or "" if only running the script would tell.
func Resolve(dir, word string) string {
	if word == "~" || strings.HasPrefix(word, "~/") {
		word = "$HOME" + word[1:]
	}
	temporary := strings.HasPrefix(word, "$(mktemp)") || strings.HasPrefix(word, "$(mktemp -d)")
	if temporary && !strings.Contains(word, "..") {
		return filepath.Join(os.TempDir(), "mktemp")
	}
	known := true
	word = os.Expand(word, func(name string) string {
		content := os.Getenv(name)
		known = known && content != "" && slices.Contains(pathVariables, name)
		return content
	})
	switch {
	case !known || strings.ContainsAny(word, "`$"):
		return ""
	case filepath.IsAbs(word):
		return filepath.Clean(word)
	case dir == "":
		return ""
	}
	return filepath.Join(dir, word)
}

// files returns the paths that a word names, with its wildcards matched against what is there now.
func (c *Command) files(word string) []string {
	path := Resolve(c.Dir, word)
	if !strings.ContainsAny(word, "*?") {
		return []string{path}
	}
	const most = 50
	if found, _ := filepath.Glob(path); len(found) > 0 && len(found) <= most {
		return found
	}
	return []string{""}
}
