package functions

import (
	"slices"

	"github.com/conductor/conductor/runtime/internal/pii"
	"github.com/conductor/conductor/runtime/internal/text/detect"
	"github.com/conductor/conductor/runtime/internal/text/ground"
	"github.com/conductor/conductor/runtime/value"
)

// cache lets the expressions on one answer share the work of indexing a text. Its zero value is ready to use.
type cache struct {
	// A rule may go through many short texts again and again, such as the lines of its input. A long one is not hashed,
	// since that would read all of it at each call.
	short  map[shortSource]*source
	long   []*source // the latest first
	wanted map[string]*ground.Value
	// searched is the text that a pattern last ran over, and runes is that text as the matcher wants it.
	searched string
	runes    []rune
	personal *pii.Text
}

type shortSource struct{ text, locale string }

const (
	longestShort = 1024
	mostShort    = 4096
	mostLong     = 256
	// Beyond the latest few, long sources are kept only while they have this many bytes in all.
	fewestLong, longBytes = 8, 32 << 20
)

// source returns v as a text to search, from the cache if it is there.
func (c *Call) source(v value.Value) (*source, error) { return c.sourceIn(v, "") }

// sourceIn does so for a text in a stated locale.
func (c *Call) sourceIn(v value.Value, locale string) (*source, error) {
	if s := c.cache.find(v, locale); s != nil {
		return s, nil
	}
	var stated detect.Locale
	if locale != "" {
		var err error
		if stated, err = detect.ParseLocale(locale); err != nil {
			return nil, err
		}
	}
	s, err := newSource(c, v, stated)
	if err != nil {
		return nil, err
	}
	s.locale = locale
	c.cache.keep(s)
	return s, nil
}

func (c *cache) find(v value.Value, locale string) *source {
	if s, isText := v.(string); isText && len(s) <= longestShort {
		return c.short[shortSource{s, locale}]
	}
	for i, s := range c.long {
		if s.locale == locale && value.Equal(s.of, v) {
			copy(c.long[1:i+1], c.long[:i])
			c.long[0] = s
			return s
		}
	}
	return nil
}

func (c *cache) keep(s *source) {
	if written, isText := s.of.(string); isText && len(written) <= longestShort {
		if c.short == nil || len(c.short) == mostShort {
			c.short = map[shortSource]*source{}
		}
		c.short[shortSource{written, s.locale}] = s
		return
	}
	c.long = slices.Insert(c.long, 0, s)
	size := 0
	for i, kept := range c.long {
		if size += len(kept.Text); i == mostLong || i >= fewestLong && size > longBytes {
			c.long = slices.Delete(c.long, i, len(c.long))
			return
		}
	}
}

// wanted returns a string or a number as a value to look for.
func (c *Call) wanted(v value.Value) *ground.Value {
	if d, ok := value.Decimal(v); ok {
		return ground.Number(d)
	}
	s := v.(string)
	if len(s) > longestShort {
		return ground.Text(s)
	}
	if c.cache.wanted[s] == nil {
		if c.cache.wanted == nil || len(c.cache.wanted) == mostShort {
			c.cache.wanted = map[string]*ground.Value{}
		}
		c.cache.wanted[s] = ground.Text(s)
	}
	return c.cache.wanted[s]
}
