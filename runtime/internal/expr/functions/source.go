package functions

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
	"github.com/conductor/conductor/runtime/internal/text/ground"
	"github.com/conductor/conductor/runtime/internal/text/quote"
	"github.com/conductor/conductor/runtime/value"
)

// source is a value as one text to search: its strings and numbers, with a sign between them that no match spans.
type source struct {
	*ground.Source
	of     value.Value
	locale string
	// written is the Source's text with its own line ends.
	written string
	leaves  []leaf
	// marks[i] is the position of byte i*markEvery.
	marks []position
	// quotes is made when the first quote is looked for.
	quotes *quote.Finder
}

// position is the number of code points, line ends and page breaks before a byte.
type position struct{ codePoints, lines, pages int }

// leaf is a string or a number within the value, and its bytes in the text.
type leaf struct {
	path       string
	start, end int
}

const (
	betweenLeaves = "\n\n␞\n\n"
	markEvery     = 256
)

func newSource(c *Call, v value.Value, locale detect.Locale) (*source, error) {
	s := &source{of: v, marks: []position{{}}}
	var parts []string
	size := 0
	_, err := eachLeaf(c, v, rootPath, func(path lazyPath, v value.Value) (bool, error) {
		part, err := AsText(c, v)
		if err != nil {
			return false, err
		}
		s.leaves = append(s.leaves, leaf{path: path(), start: size, end: size + len(part)})
		parts = append(parts, part)
		size += len(part) + len(betweenLeaves)
		return true, c.CheckRoom(size, 1)
	})
	if err != nil {
		return nil, err
	}
	s.written = strings.Join(parts, betweenLeaves)
	s.Source = ground.NewIn(s.written, locale)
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

// locate returns the path of the leaf that holds a span of the text, and the span's code points within that leaf.
func (s *source) locate(at text.Span) (path string, start, end int) {
	in := s.leafAt(at)
	base := s.positionOf(in.start).codePoints
	return in.path, s.positionOf(at.Start).codePoints - base, s.positionOf(at.End).codePoints - base
}

// lineOf returns the line of its leaf on which a span starts, from 1.
func (s *source) lineOf(at text.Span) int {
	return 1 + s.positionOf(at.Start).lines - s.positionOf(s.leafAt(at).start).lines
}

func (s *source) leafAt(at text.Span) leaf {
	return s.leaves[sort.Search(len(s.leaves), func(i int) bool { return s.leaves[i].start > at.Start })-1]
}

func (s *source) positionOf(offset int) position {
	mark := offset / markEvery
	for len(s.marks) <= mark {
		last := len(s.marks) - 1
		s.marks = append(s.marks, s.marks[last].after(s.Text[last*markEvery:(last+1)*markEvery]))
	}
	return s.marks[mark].after(s.Text[mark*markEvery : offset])
}

// after moves past bytes that may begin or end in the middle of a code point.
func (p position) after(s string) position {
	for i := range len(s) {
		if utf8.RuneStart(s[i]) {
			p.codePoints++
		}
	}
	p.lines += strings.Count(s, "\n")
	p.pages += strings.Count(s, "\f")
	return p
}
