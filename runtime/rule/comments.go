package rule

import (
	"strings"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser/lexer"
)

// Comment is a // comment, from its slashes to the end of its line.
type Comment struct {
	Offset int // in code points
	Text   string
}

// Comments returns the // comments of an expression.
func Comments(source string) []Comment {
	if !strings.Contains(source, "//") {
		return nil
	}
	tokens, err := lexer.Lex(file.NewSource(source))
	if err != nil {
		return nil // checking the expression names the fault
	}
	// The lexer drops comments, so they are what lies between its tokens.
	letters := []rune(source)
	var comments []Comment
	end := 0
	for _, token := range tokens {
		if token.Kind != lexer.EOF {
			comments = append(comments, commentsIn(letters, end, token.From)...)
			end = token.To
		}
	}
	return append(comments, commentsIn(letters, end, len(letters))...)
}

// commentsIn reads a stretch that has only white space and comments.
func commentsIn(letters []rune, from, to int) []Comment {
	var comments []Comment
	for at := from; at+1 < to; at++ {
		if letters[at] != '/' {
			continue
		}
		if letters[at+1] == '*' {
			inside, _, _ := strings.Cut(string(letters[at+2:to]), "*/")
			at += len([]rune(inside)) + len("**/")
			continue
		}
		end := at
		for end < to && letters[end] != '\n' {
			end++
		}
		comments = append(comments, Comment{at, string(letters[at:end])})
		at = end
	}
	return comments
}

// TemplateComments returns the // comments within the {{ }} holes of a text.
func TemplateComments(source string) []Comment {
	_, holes, _ := splitTemplate(source)
	var comments []Comment
	for _, h := range holes {
		for _, comment := range Comments(h.source) {
			comments = append(comments, Comment{h.offset + comment.Offset, comment.Text})
		}
	}
	return comments
}
