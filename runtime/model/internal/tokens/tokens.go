// Package tokens tells from a server's count of tokens whether it cut a prompt short. Start at Fewest.
package tokens

import (
	"fmt"
	"unicode"

	"github.com/conductor/conductor/runtime/model"
)

// LikeAContextSize reports whether a count is a round one. It allows for
// the few tokens that a server keeps from the start, or free at the end.
func LikeAContextSize(tokens int) bool {
	const slack = 4
	return tokens > 1000+slack && ((tokens+slack)%512 <= 2*slack || (tokens+slack)%500 <= 2*slack)
}

// Fewest is a count that no tokenizer stays below. They all part a text between words, and none holds
// more than three digits, or more than a few characters of a script without spaces, in one token.
func Fewest(s string) int {
	const digitsInAToken, unspacedInAToken, lettersInAToken = 3, 4, 24
	tokens := 0
	// room is how many more characters the last token can hold, and previous is the size of its kind.
	room, previous := 0, 0
	for _, r := range s {
		size := 0
		switch {
		case unicode.IsDigit(r):
			size = digitsInAToken
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			size = unspacedInAToken
		case unicode.IsLetter(r):
			size = lettersInAToken
		case r == '\'' || r == '’' || unicode.IsMark(r):
			continue
		}
		if size > 0 && (size != previous || room == 0) {
			tokens++
			room = size
		}
		room--
		previous = size
	}
	return tokens * 9 / 10
}

// PromptCut returns the error for a prompt of which the server read only that many tokens.
func PromptCut(read int) error {
	const message = "the server cut the prompt to %d tokens to fit its context, " +
		"so the model saw only a part of the input; " +
		"give it a larger context (OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama.cpp), or split the input"
	return &model.Error{Fault: model.BadRequest, Message: fmt.Sprintf(message, read), TooLarge: true}
}
