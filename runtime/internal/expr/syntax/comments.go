package syntax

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
	runes := []rune(source)
	var comments []Comment
	end := 0
	for _, token := range tokens {
		if token.Kind != lexer.EOF {
			comments = append(comments, commentsIn(runes, end, token.From)...)
			end = token.To
		}
	}
	return append(comments, commentsIn(runes, end, len(runes))...)
}

// commentsIn reads a stretch that has only white space and comments.
func commentsIn(runes []rune, from, to int) []Comment {
	var comments []Comment
	for at := from; at+1 < to; at++ {
		if runes[at] != '/' {
			continue
		}
		if runes[at+1] == '*' {
			inside, _, _ := strings.Cut(string(runes[at+2:to]), "*/")
			at += len([]rune(inside)) + len("**/")
			continue
		}
		end := at
		for end < to && runes[end] != '\n' {
			end++
		}
		comments = append(comments, Comment{at, string(runes[at:end])})
		at = end
	}
	return comments
}
