package load

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/conductor/conductor/compiler/internal/diag"
)

func (r *yamlReader) syntaxError(err error) {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	line := 1
	if m := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = m[2]
	}
	if strings.Contains(message, "depth") {
		tooDeep(r.file.At(line, 1), r.diags)
		return
	}
	// These come of copying from a page.
	if m := regexp.MustCompile("(?m)^(?:(```)|[ -]*[\\w?]*:?(\u00A0))").FindStringSubmatchIndex(r.file.Text); m != nil {
		cause := map[bool]string{true: "this is a code fence; remove it", false: "this is a no-break space; type a plain one"}[m[2] >= 0]
		r.diags.Errorf(diag.Pos{File: r.file, Offset: max(m[2], m[4])}, "syntax", "not valid YAML: %s", cause)
		return
	}
	if at, ok := r.commentWithinText(line); ok {
		r.diags.Errorf(at, "syntax", "not valid YAML: this # comment ends the text, yet the next line goes on with it; "+
			"move the comment above the key")
		return
	}
	if at, ok := r.unquotedValue(line); ok {
		hint := quoted(at.Rest())
		if strings.IndexAny(at.Rest(), "{[") == 0 {
			hint = "if it is a mapping or a list, quote each text in it that has one of ? : , [ ] { } #; if it is one text, " + hint
		}
		if key := regexp.MustCompile(`[{,] *(\w+\?):`).FindStringSubmatch(at.Rest()); key != nil {
			hint = "between { and } the key needs quotes: '" + key[1] + "'"
		}
		r.diags.Errorf(at, "changed-by-quoting", "YAML cannot read this value (%s); %s", message, hint)
		return
	}
	at := r.file.At(line, 1)
	if m := regexp.MustCompile(`unknown anchor '(.*)'`).FindStringSubmatch(message); m != nil {
		at.Offset = max(0, strings.Index(r.file.Text, "*"+m[1]))
	} else if strings.HasPrefix(strings.TrimLeft(at.Rest(), " "), "\t") {
		message = "a tab indents this line; indent with spaces"
	} else if stray, found := r.strayIndent(line); found && strings.Contains(message, "did not find expected") {
		at, message = stray, "this line is indented like none above it; line it up with its neighbours"
	}
	r.diags.Errorf(at, "syntax", "not valid YAML: %s", message)
}

// commentWithinText finds a comment before a line that goes on with an expression, from the parser's line on.
func (r *yamlReader) commentWithinText(from int) (diag.Pos, bool) {
	const mostTries = 8
	cut := regexp.MustCompile(`\s(#.*)\n\s*(?:&&|\|\||and |or |[=!]= )`)
	start := r.file.At(from-2, 1).Offset // the parser may name the line after the comment
	for _, m := range cut.FindAllStringSubmatchIndex(r.file.Text[start:], mostTries) {
		// It is the cause if the file parses without it.
		without := r.file.Text[:start+m[0]] + r.file.Text[start+m[3]:]
		if yaml.Unmarshal([]byte(without), &yaml.Node{}) == nil {
			return diag.Pos{File: r.file, Offset: start + m[2]}, true
		}
	}
	return diag.Pos{}, false
}

// strayIndent finds the first line, from one on, that steps back to no level above it. The parser names the line where the block began.
func (r *yamlReader) strayIndent(from int) (diag.Pos, bool) {
	var levels []int
	for i, line := range strings.Split(r.file.Text, "\n") {
		indent, content := len(line)-len(strings.TrimLeft(line, " ")), len(line)-len(strings.TrimLeft(line, " -"))
		if strings.TrimSpace(line) == "" || line[indent] == '#' {
			continue
		}
		kept := slices.DeleteFunc(slices.Clone(levels), func(level int) bool { return level > indent })
		if len(kept) < len(levels) && !slices.Contains(kept, indent) && i+1 >= from {
			return r.file.At(i+1, indent+1), true
		}
		levels = slices.Compact(slices.Concat(kept, []int{indent, content}))
	}
	return diag.Pos{}, false
}

// unquotedValue looks for the usual cause of a syntax error: a value with
// YAML's own signs in it. The parser may name the line where the mapping began.
func (r *yamlReader) unquotedValue(from int) (diag.Pos, bool) {
	entry := regexp.MustCompile(`^\s*(?:- )?[\w?!.-]+: +(\S.*)$`)
	block := -1
	for number, line := range strings.Split(r.file.Text, "\n") {
		indent := len(line) - len(strings.TrimLeft(line, " "))
		m := entry.FindStringSubmatchIndex(line)
		if m == nil || block >= 0 && indent > block {
			continue
		}
		text := line[m[2]:]
		if block = -1; text[0] == '|' || text[0] == '>' && !strings.ContainsAny(text, "=&") {
			block = indent
		}
		if number+1 >= from && block < 0 && r.failsAlone(text) {
			at := r.file.At(number+1, 1)
			at.Offset += m[2]
			return at, true
		}
	}
	return diag.Pos{}, false
}

func (r *yamlReader) failsAlone(text string) bool {
	var probe yaml.Node
	if text[0] == '*' {
		return strings.Contains(text, "|") // a CUE default, not an alias
	}
	if yaml.Unmarshal([]byte("key: "+text), &probe) == nil {
		return false
	}
	// A quote or a bracket that is still open may be closed on a later line.
	closer := map[byte]string{'\'': "'", '"': `"`, '[': "]", '{': "}"}[text[0]]
	return closer == "" || !strings.Contains(text, "*") && strings.Contains(text[1:], closer) && yaml.Unmarshal([]byte("key: "+text+"\n "+closer), &probe) != nil
}
