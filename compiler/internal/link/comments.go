package link

import (
	"regexp"
	"strings"
	"sync"

	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/runtime/rule"
)

var joiner = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`&&|\|\||\band\b|\bor\b`) })

// checkQuoting reports an expression that the file's own syntax has changed, and whether it has.
func (l *linker) checkQuoting(e *define.Expression, found rule.Findings, check func(string) rule.Findings) bool {
	if before, _, has := strings.Cut(e.Source, "\b"); has {
		l.diags.Errorf(e.Node.Within(len([]rune(before))), "changed-by-quoting",
			`the quotes turned \b into a backspace; use single quotes in YAML, #"..."# in CUE, or \\b in JSON`)
		return true
	}
	comment := e.Node.Comment
	if comment == "" || e.Role == define.Template {
		return false
	}
	looksLikeComment := strings.Contains(comment, "# ")
	if parses(check(e.Source+comment)) || !parses(found) && !looksLikeComment {
		l.diags.Errorf(e.Node.Pos, "changed-by-quoting",
			"YAML ends this expression at the #, taking the rest for a comment; %s", e.Node.Quoted())
		return true
	}
	return false
}

func parses(found rule.Findings) bool {
	for _, p := range found.Problems {
		if p.Code == "expr-syntax" {
			return false
		}
	}
	return true
}

// checkComments reports a comment that has swallowed a part of the expression, and whether there is one.
func (l *linker) checkComments(e *define.Expression, found rule.Findings, check func(string) rule.Findings) bool {
	compiles := func(source string) bool { return len(check(source).Problems) == 0 }
	if e.Role != define.Template && endsInCondition(e.Node.Comment, e.Source, "", compiles) {
		l.diags.Errorf(e.Node.Pos, "never-runs", "YAML takes the condition after the # for a part of the comment; "+
			"move the comment to a line of its own above, or remove the condition")
		return true
	}
	letters := []rune(e.Source)
	for _, comment := range found.Comments {
		before := string(letters[:comment.Offset])
		after := string(letters[comment.Offset+len([]rune(comment.Text)):])
		var fault string
		switch {
		case e.Node.SwallowsLines(comment.Offset, comment.Text):
			fault = "this text is joined into one line, so the // comment swallows what follows it; " +
				`write the comment as /* ... */, or keep the line breaks with | in YAML or """ in CUE`
		case followsCode(before) && endsInCondition(comment.Text, before, after, compiles):
			fault = "the // comment swallows the condition at its end; " +
				"write the comment as /* ... */, or remove the condition"
		case followsCode(before) && mayDivide(before, comment.Text) && compiles(before+comment.Text[1:]+after):
			fault = "// starts a comment and does not divide; write floor(a / b), or write the comment as /* ... */"
		default:
			continue
		}
		l.diags.Errorf(e.Node.Within(comment.Offset), "never-runs", "%s", fault)
		return true
	}
	return false
}

// endsInCondition reports whether the end of a comment, such as `&& output.n > 0`, would compile in its place.
func endsInCondition(comment, before, after string, compiles func(string) bool) bool {
	const mostTries = 8
	for _, at := range joiner().FindAllStringIndex(comment, mostTries) {
		// Prose may compile too, as "or false" and "and input.n != nil" do. It has no && and reads no output.
		rest := comment[at[0]:]
		isProse := !strings.ContainsAny(rest[:1], "&|") && !strings.Contains(rest, "output")
		if !isProse && compiles(before+" "+rest+after) {
			return true
		}
	}
	return false
}

// mayDivide is false where no one would divide: 0 by anything, a name by itself, or anything by a year.
func mayDivide(before, comment string) bool {
	words := strings.Fields(before)
	last, divisor := words[len(words)-1], strings.TrimSpace(comment[len("//"):])
	hasCentury := strings.HasPrefix(divisor, "19") || strings.HasPrefix(divisor, "20")
	isYear := len(divisor) == len("2024") && hasCentury && divisor != "2000"
	return last != "0" && last != divisor && !isYear
}

// followsCode reports whether something stands before a // on its line.
func followsCode(before string) bool {
	return strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:]) != ""
}
