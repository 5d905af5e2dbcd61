package api

import (
	"context"
	"fmt"
	"unicode"

	"github.com/conductor/conductor/runtime/model"
)

// No server cuts a prompt to fewer tokens than this, so a smaller count is a stand-in for a real one.
const smallestContext = 256

// askWhole is ask, and fails if the server dropped a part of the prompt. Ollama does that to a prompt that does not
// fit its context, and only the count of tokens shows it.
func (b *backend) askWhole(ctx context.Context, q question) (answer, error) {
	a, err := b.ask(ctx, q)
	read := a.usage.prompt()
	if b.atVendor || read < smallestContext || read > len(q.system)+len(q.prompt) {
		return a, err
	}
	if read < fewestTokens(q.system)+fewestTokens(q.prompt) {
		return a, promptCut(read)
	}
	if err != nil || !likeAContextSize(read) {
		return a, err
	}
	// The count may be chance. If it is not, a longer prompt is cut to the same size.
	q.prompt += "\n\nAnswer with the JSON alone, as you were asked to."
	again, err := b.ask(ctx, q)
	if again.usage.counted && again.usage.prompt() <= read {
		err = promptCut(read)
	}
	again.usage = again.usage.plus(a.usage)
	return again, err
}

// likeAContextSize allows for the few tokens that a server keeps from the start, or free at the end.
func likeAContextSize(tokens int) bool {
	const slack = 4
	return (tokens+slack)%1024 <= 2*slack || (tokens+slack)%1000 <= 2*slack && tokens > 1000+slack
}

// fewestTokens is a count that no tokenizer stays below. They all part a text between words, and none holds
// more than three digits, or more than a few characters of a script without spaces, in one token.
func fewestTokens(s string) int {
	const digitsInAToken, unspacedInAToken, lettersInAToken = 3, 4, 24
	tokens, room, previous := 0, 0, 0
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
			tokens, room = tokens+1, size
		}
		room, previous = room-1, size
	}
	return tokens * 9 / 10
}

func promptCut(read int) error {
	const message = "the server cut the prompt to %d tokens to fit its context, so the model saw only a part of the input; " +
		"give it a larger context (OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama.cpp), or split the input"
	return &model.Error{Fault: model.BadRequest, Message: fmt.Sprintf(message, read)}
}
