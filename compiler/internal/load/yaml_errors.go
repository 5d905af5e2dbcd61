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
	if at, cause := r.pastedText(); cause != "" {
		r.diags.Errorf(at, "syntax", "not valid YAML: %s", cause)
		return
	}
	if at, ok := r.commentWithinText(line); ok {
		r.diags.Errorf(at, "syntax", "not valid YAML: this # comment ends the text, yet the next line goes on with it; "+
			"move the comment above the key")
		return
	}
	if at, ok := r.unquotedValue(line); ok {
		hint := quotingHint(at.Rest())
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

// pastedText finds what comes of copying from a page. Without any, the cause is "".
func (r *yamlReader) pastedText() (at diag.Pos, cause string) {
	m := regexp.MustCompile("(?m)^(?:(```)|[ -]*[\\w?]*:?(\u00A0))").FindStringSubmatchIndex(r.file.Text)
	if m == nil {
		return diag.Pos{}, ""
	}
	fence, space := m[2], m[4]
	if fence >= 0 {
		return diag.Pos{File: r.file, Offset: fence}, "this is a code fence; remove it"
	}
	return diag.Pos{File: r.file, Offset: space}, "this is a no-break space; type a plain one"
}

// quotingHint says how to write a value that YAML cannot read.
func quotingHint(text string) string {
	if key := regexp.MustCompile(`[{,] *(\w+\?):`).FindStringSubmatch(text); key != nil {
		return "between { and } the key needs quotes: '" + key[1] + "'"
	}
	if strings.IndexAny(text, "{[") == 0 {
		return "if it is a mapping or a list, quote each text in it that has one of ? : , [ ] { } #; " +
			"if it is one text, " + quoted(text)
	}
	return quoted(text)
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

// strayIndent finds the first line, from one on, that steps back to no level above it.
// The parser names the line where the block began.
func (r *yamlReader) strayIndent(from int) (diag.Pos, bool) {
	var levels []int
	for i, line := range strings.Split(r.file.Text, "\n") {
		indent := len(line) - len(strings.TrimLeft(line, " "))
		content := len(line) - len(strings.TrimLeft(line, " -"))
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
	block := -1 // the indent of the key whose | or > block the line is in
	for number, line := range strings.Split(r.file.Text, "\n") {
		indent := len(line) - len(strings.TrimLeft(line, " "))
		m := entry.FindStringSubmatchIndex(line)
		if m == nil || block >= 0 && indent > block {
			continue
		}
		text := line[m[2]:]
		block = -1
		if text[0] == '|' || text[0] == '>' && !strings.ContainsAny(text, "=&") {
			block = indent
		}
		if number+1 >= from && block < 0 && failsAlone(text) {
			at := r.file.At(number+1, 1)
			at.Offset += m[2]
			return at, true
		}
	}
	return diag.Pos{}, false
}

func parsesAsValue(text string) bool {
	return yaml.Unmarshal([]byte("key: "+text), &yaml.Node{}) == nil
}

var closers = map[byte]string{'\'': "'", '"': `"`, '[': "]", '{': "}"}

// failsAlone reports whether a value is at fault whatever the other lines hold.
func failsAlone(text string) bool {
	if text[0] == '*' {
		return strings.Contains(text, "|") // a CUE default, not an alias
	}
	if parsesAsValue(text) {
		return false
	}
	closer, opens := closers[text[0]]
	if !opens {
		return true
	}
	// It may use an anchor from an earlier line, or be closed on a later one.
	if strings.Contains(text, "*") || !strings.Contains(text[1:], closer) {
		return false
	}
	return !parsesAsValue(text + "\n " + closer)
}
