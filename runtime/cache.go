package runtime

import (
	"bytes"
	"slices"
	"time"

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

// get returns an attempt that has passed. Its slices are the caller's own.
func (c *cache) get(command *command, input []byte) (attempt, bool) {
	if len(input) > cacheEntrySize {
		return attempt{}, false
	}
	hit, found := c.entries.Get(cacheKey{command, string(input)})
	if !found {
		return attempt{}, false
	}
	return attempt{
		via: hit.via, output: bytes.Clone(hit.output), steps: slices.Clone(hit.steps), unchecked: hit.unchecked,
		number: 1, started: time.Now(), cached: true, verdict: passed, cost: new(0.0),
	}, true
}

func (c *cache) put(command *command, input []byte, a attempt) {
	if len(input)+len(a.output) <= cacheEntrySize {
		entry := cached{a.via, bytes.Clone(a.output), slices.Clone(a.steps), a.unchecked}
		c.entries.Add(cacheKey{command, string(input)}, entry)
	}
}
