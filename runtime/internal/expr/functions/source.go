package functions

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/ground"
	"github.com/conductor/conductor/runtime/value"
)

// source is a value as one text to search: its strings and numbers, with a sign between them that no match spans.
type source struct {
	*ground.Source
	of value.Value
	// written is the Source's text with its own line ends.
	written string
	leaves  []leaf
	// marks[i] is the number of code points before byte i*markEvery.
	marks []int
}

// leaf is a string or a number within the value, and the byte of the text at which it starts.
type leaf struct {
	path  string
	start int
}

const (
	betweenLeaves = "\n\n␞\n\n"
	// The rules on one answer share this many sources, with their indexes.
	cachedSources = 8
	markEvery     = 256
)

// source returns v as a text to search, from the cache if it is there.
func (c *Call) source(v value.Value) (*source, error) {
	cached := c.cache.sources
	for i, s := range cached {
		if value.Equal(s.of, v) {
			copy(cached[1:i+1], cached[:i])
			cached[0] = s
			return s, nil
		}
	}
	s, err := newSource(c, v)
	if err != nil {
		return nil, err
	}
	c.cache.sources = slices.Insert(cached[:min(len(cached), cachedSources-1)], 0, s)
	return s, nil
}

func newSource(c *Call, v value.Value) (*source, error) {
	s := &source{of: v, marks: []int{0}}
	var parts []string
	size := 0
	_, err := eachLeaf(c, v, rootPath, func(path lazyPath, v value.Value) (bool, error) {
		part, err := AsText(c, v)
		if err != nil {
			return false, err
		}
		s.leaves = append(s.leaves, leaf{path: path(), start: size})
		parts = append(parts, part)
		size += len(part) + len(betweenLeaves)
		return true, c.CheckRoom(size, 1)
	})
	if err != nil {
		return nil, err
	}
	s.written = strings.Join(parts, betweenLeaves)
	s.Source = ground.New(s.written)
	return s, nil
}

// lazyPath gives a path within a value, such as `.items[2]`. Most paths are never asked for.
type lazyPath func() string

func rootPath() string { return "" }

type leafVisitor func(path lazyPath, leaf value.Value) (more bool, err error)

// eachLeaf visits the strings and numbers in v, until visit returns false or an error.
func eachLeaf(c *Call, v value.Value, path lazyPath, visit leafVisitor) (more bool, err error) {
	if err := c.Tick(); err != nil {
		return false, err
	}
	switch v := v.(type) {
	case nil, bool:
	case list:
		for i, item := range v {
			itemPath := func() string { return value.Item(path(), i) }
			if more, err := eachLeaf(c, item, itemPath, visit); !more || err != nil {
				return false, err
			}
		}
	case *value.Object:
		for key, member := range v.All() {
			// value.Member leaves the dot out after an empty path, so it is given a stand-in.
			memberPath := func() string { return path() + strings.TrimPrefix(value.Member("_", key), "_") }
			if more, err := eachLeaf(c, member, memberPath, visit); !more || err != nil {
				return false, err
			}
		}
	default:
		return visit(path, v)
	}
	return true, nil
}

// find looks for a string or a number.
func (s *source) find(v value.Value) (text.Span, bool) {
	if d, ok := value.Decimal(v); ok {
		return s.FindNumber(d)
	}
	return s.Find(v.(string))
}

// locate returns the path of the leaf that holds a span of the text, and the span's code points within that leaf.
func (s *source) locate(at text.Span) (path string, start, end int) {
	next := sort.Search(len(s.leaves), func(i int) bool { return s.leaves[i].start > at.Start })
	in := s.leaves[next-1]
	base := s.codePointsBefore(in.start)
	return in.path, s.codePointsBefore(at.Start) - base, s.codePointsBefore(at.End) - base
}

func (s *source) codePointsBefore(offset int) int {
	mark := offset / markEvery
	for len(s.marks) <= mark {
		last := len(s.marks) - 1
		s.marks = append(s.marks, s.marks[last]+countRuneStarts(s.Text[last*markEvery:(last+1)*markEvery]))
	}
	return s.marks[mark] + countRuneStarts(s.Text[mark*markEvery:offset])
}

// countRuneStarts counts code points in bytes that may begin or end in the middle of one.
func countRuneStarts(s string) int {
	n := 0
	for i := range len(s) {
		if utf8.RuneStart(s[i]) {
			n++
		}
	}
	return n
}
