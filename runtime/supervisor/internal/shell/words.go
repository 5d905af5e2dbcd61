package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/conductor/conductor/runtime/internal/text"
)

// literal returns a word without its quotes, and reports whether nothing in it is expanded.
func literal(word *syntax.Word) (text string, fixed bool) {
	if word == nil {
		return "", true
	}
	var out strings.Builder
	fixed = true
	var write func(parts []syntax.WordPart, escaped string)
	write = func(parts []syntax.WordPart, escaped string) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				out.WriteString(unescape(part.Value, escaped))
			case *syntax.SglQuoted:
				text, _ := expand.Literal(nil, &syntax.Word{Parts: []syntax.WordPart{part}}) // it has nothing that can fail
				out.WriteString(text)
			case *syntax.DblQuoted:
				write(part.Parts, "$`\"\\")
			default:
				fixed = false
				_ = syntax.NewPrinter().Print(&out, part) // a builder takes all
			}
		}
	}
	write(word.Parts, "")
	return out.String(), fixed
}

// unescape drops a backslash before any of those characters, or before all if there are none.
func unescape(text, escaped string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escaped == "" || strings.IndexByte(escaped, text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// Resolve returns the absolute path that a word names, or "" if only running the script would tell.
func Resolve(dir, word string) string {
	if word == "~" || strings.HasPrefix(word, "~/") {
		word = "$HOME" + word[1:]
	}
	if rest, temporary := strings.CutPrefix(word, "$(mktemp"); temporary && (strings.HasPrefix(rest, ")") || strings.HasPrefix(rest, " -d)")) && !strings.Contains(rest, "..") {
		return filepath.Join(os.TempDir(), "mktemp")
	}
	known := true
	word = os.Expand(word, func(name string) string {
		text := os.Getenv(name)
		known = known && text != "" && slices.Contains([]string{"HOME", "TMPDIR", "CONDUCTOR_HOME", "CLAUDE_PROJECT_DIR"}, name)
		return text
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

// wrappers has, for each, its short options that take a value.
var wrappers = map[string]string{"env": "u", "command": "", "builtin": "", "nice": "n", "nohup": "", "time": "f", "timeout": "ks", "stdbuf": "ioe"}

var assignment = text.Pattern(`^[A-Za-z_]\w*=`)

func (c *Command) unwrap() {
	for {
		program := c.Program()
		valued, wraps := wrappers[program]
		if !wraps {
			return
		}
		rest := c.Words[1:]
		for len(rest) > 0 && (strings.HasPrefix(rest[0], "-") || assignment().MatchString(rest[0])) {
			switch {
			case assignment().MatchString(rest[0]):
				c.Variables = append(c.Variables, rest[0])
			case len(rest[0]) == 2 && strings.Contains(valued, rest[0][1:]) && len(rest) > 1:
				rest = rest[1:]
			case !slices.Contains([]string{"-i", "-p", "--", "--foreground", "--preserve-status", "-oL", "-eL"}, rest[0]):
				return // it does more than pass the command on
			}
			rest = rest[1:]
		}
		if program == "timeout" && len(rest) > 0 {
			rest = rest[1:]
		}
		if len(rest) == 0 {
			return
		}
		c.Words = rest
	}
}

func isShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash"}, program)
}

// code returns the script that a shell is given with -c, or in a here-document.
func (c *Command) code() (string, bool) {
	switch {
	case !isShell(c.Program()) || c.Variables != nil:
	case len(c.Words) == 3 && strings.HasPrefix(c.Words[1], "-") && strings.Trim(c.Words[1], "-elux") == "c":
		return c.Words[2], true
	case len(c.Words) == 1 && c.Input != "":
		return c.Input, true
	}
	return "", false
}

// operands returns the arguments that are no options. valued has the short options that take a value.
func (c *Command) operands(valued string) (words []string) {
	for i := 1; i < len(c.Words); i++ {
		switch word := c.Words[i]; {
		case word == "--":
			return append(words, c.Words[i+1:]...)
		case !strings.HasPrefix(word, "-") || word == "-":
			words = append(words, word)
		case word[1] != '-' && strings.IndexAny(word, valued) == len(word)-1:
			i++
		}
	}
	return words
}

// has reports whether one of the options is given. A short one may be in a cluster, and a long one cut short.
func (c *Command) has(options ...string) bool {
	return len(c.Words) > 0 && slices.ContainsFunc(c.Words[1:], func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return slices.ContainsFunc(options, func(option string) bool {
			if len(option) == 2 {
				return len(word) > 1 && word[0] == '-' && word[1] != '-' && strings.Contains(word[1:], option[1:])
			}
			return name == option || strings.HasPrefix(name, "--") && len(name) > 2 && strings.HasPrefix(option, name)
		})
	})
}
