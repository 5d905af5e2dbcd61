package runtime

import (
	"bytes"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
)

// Together these bound the cache at 16 MiB.
const (
	cacheEntries   = 1024
	cacheEntrySize = 16 << 10
)

// cache holds the verified outputs of pure commands.
type cache struct{ entries *lru.Cache[cacheKey, cached] }

type cacheKey struct {
	command *command
	input   string
}

type cached struct {
	via       string
	output    []byte
	steps     []StepResult
	unchecked map[string]string
}

func newCache() *cache {
	entries, _ := lru.New[cacheKey, cached](cacheEntries) // fails only for a size below 1
	return &cache{entries}
}

func (c *cache) get(command *command, input []byte) (cached, bool) {
	if len(input) > cacheEntrySize {
		return cached{}, false
	}
	hit, ok := c.entries.Get(cacheKey{command, string(input)})
	return cached{hit.via, bytes.Clone(hit.output), slices.Clone(hit.steps), hit.unchecked}, ok
}

func (c *cache) put(command *command, input []byte, entry cached) {
	if len(input)+len(entry.output) <= cacheEntrySize {
		c.entries.Add(cacheKey{command, string(input)}, cached{entry.via, bytes.Clone(entry.output), slices.Clone(entry.steps), entry.unchecked})
	}
}
