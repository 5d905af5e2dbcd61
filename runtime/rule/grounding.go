package rule

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/ground"
	"github.com/conductor/conductor/runtime/value"
)

// Span is where grounded found a value.
type Span struct {
	// Path names the value, and Source the text that has it.
	Path   string `json:"path"`
	Source string `json:"source"`
	// Start and End count code points in the source.
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
	// Value is what was looked for.
	Value value.Value `json:"-"`
}

// source is a value as one text to search: its strings and numbers, with a sign between them that nothing spans.
type source struct {
	*ground.Source
	// written is the Source's text with its own line ends.
	written string
	of      value.Value
	leaves  []leaf
	// marks[i] is the number of code points before byte i*markEvery.
	marks []int
}

type leaf struct {
	path  string
	start int
}

const (
	betweenLeaves = "\n\n␞\n\n"
	// The rules on one answer share this many sources, with their indexes.
	keptSources = 8
	markEvery   = 256
)

func (r *run) source(v value.Value) (*source, error) {
	kept := r.env.sources
	for i, s := range kept {
		if value.Equal(s.of, v) {
			copy(kept[1:i+1], kept[:i])
			kept[0] = s
			return s, nil
		}
	}
	s := &source{of: v, marks: []int{0}}
	var joined []string
	size := 0
	err := r.eachLeaf(v, func(path func() string, v value.Value) (bool, error) {
		part, err := asText(r, v)
		s.leaves, joined = append(s.leaves, leaf{path(), size}), append(joined, part)
		size += len(part) + len(betweenLeaves)
		if err == nil {
			err = r.room(size, 1)
		}
		return true, err
	})
	if err != nil {
		return nil, err
	}
	s.written = strings.Join(joined, betweenLeaves)
	s.Source = ground.New(s.written)
	r.env.sources = slices.Insert(kept[:min(len(kept), keptSources-1)], 0, s)
	return s, nil
}

// eachLeaf visits the strings and numbers in v until visit returns false. A path is built only if asked for.
func (r *run) eachLeaf(v value.Value, visit func(path func() string, v value.Value) (bool, error)) (err error) {
	var walk func(path func() string, v value.Value) bool
	walk = func(path func() string, v value.Value) (more bool) {
		if err = r.tick(); err != nil {
			return false
		}
		switch v := v.(type) {
		case nil, bool:
		case list:
			for i, item := range v {
				if !walk(func() string { return value.Item(path(), i) }, item) {
					return false
				}
			}
		case *value.Object:
			for key, member := range v.All() {
				if !walk(func() string { return path() + strings.TrimPrefix(value.Member("_", key), "_") }, member) {
					return false
				}
			}
		default:
			more, err = visit(path, v)
			return more && err == nil
		}
		return true
	}
	walk(func() string { return "" }, v)
	return err
}

func grounded(r *run, v, in value.Value) (bool, error) {
	src, err := r.source(in)
	if err != nil {
		return false, err
	}
	const mostNamed = 5
	valueName, sourceName := r.argument(0), r.argument(1)
	var missing []string
	err = r.eachLeaf(v, func(path func() string, v value.Value) (bool, error) {
		span, found := src.find(v)
		switch {
		case !found:
			missing = append(missing, fmt.Sprintf("%s%s (%s)", valueName(), path(), value.Brief(v)))
		case r.env.Grounded != nil:
			r.env.Grounded(src.span(valueName()+path(), sourceName(), span, v))
		}
		return len(missing) < mostNamed, r.inTime()
	})
	if len(missing) == 0 || err != nil {
		return err == nil, err
	}
	return r.because(func() string {
		verb := map[bool]string{true: " is", false: " are"}[len(missing) == 1]
		return strings.Join(missing, ", ") + verb + " not in " + sourceName()
	}), nil
}

func (s *source) find(v value.Value) (text.Span, bool) {
	if d, ok := value.Decimal(v); ok {
		return s.FindNumber(d)
	}
	return s.Find(v.(string))
}

func (s *source) span(path, name string, at text.Span, v value.Value) Span {
	in := s.leaves[sort.Search(len(s.leaves), func(i int) bool { return s.leaves[i].start > at.Start })-1]
	base := s.codePoints(in.start)
	return Span{path, name + in.path, s.codePoints(at.Start) - base, s.codePoints(at.End) - base, at.Of(s.written), v}
}

func (s *source) codePoints(offset int) int {
	count := func(part string) (n int) {
		for i := range len(part) {
			if part[i]&0xC0 != 0x80 {
				n++
			}
		}
		return n
	}
	for len(s.marks) <= offset/markEvery {
		last := len(s.marks) - 1
		s.marks = append(s.marks, s.marks[last]+count(s.Text[last*markEvery:(last+1)*markEvery]))
	}
	return s.marks[offset/markEvery] + count(s.Text[offset/markEvery*markEvery:offset])
}
