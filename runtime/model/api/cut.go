package api

import (
	"context"

	"github.com/conductor/conductor/runtime/model/internal/tokens"
)

// No server cuts a prompt to fewer tokens than this, so a smaller count is a stand-in for a real one.
const smallestContext = 256

// askWhole is ask, and fails if the server dropped a part of the prompt. Ollama does that to a prompt that does not
// fit its context, and only the count of tokens shows it.
func (b *backend) askWhole(ctx context.Context, q question) (answer, error) {
	a, err := b.ask(ctx, q)
	read := a.usage.prompt()
	if b.atVendor || read > len(q.system)+len(q.prompt) {
		return a, err
	}
	fewest := tokens.Fewest(q.system) + tokens.Fewest(q.prompt)
	if read < smallestContext {
		if fewest > 4*smallestContext { // so far off that no cost can be built on it
			a.usage = usage{}
		}
		return a, err
	}
	if read < fewest {
		return a, tokens.PromptCut(read)
	}
	if err != nil || !tokens.LikeAContextSize(read) {
		return a, err
	}
	// The count may be chance. If it is not, a longer prompt is cut to the same size.
	q.prompt += "\n\nAnswer with the JSON alone, as you were asked to."
	again, err := b.ask(ctx, q)
	if again.usage.counted && again.usage.prompt() <= read {
		err = tokens.PromptCut(read)
	}
	again.usage = again.usage.plus(a.usage)
	return again, err
}
