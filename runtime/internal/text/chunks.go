package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// breaks are the places to cut a text at, the best first: after a paragraph, a sentence, a line and a word.
var breaks = [][]string{
	{"\n\n", "\n\r\n"},
	{". ", ".\n", ".\r", ".\f", "? ", "?\n", "! ", "!\n", "。", "！", "？", "। "},
	{"\n", "\f", "\r"},
	{" ", "\t", "、", "，"},
}

// LastBreak returns the best place to end a start of s that has at most limit bytes, and more than half as many.
func LastBreak(s string, limit int) int {
	if len(s) <= limit {
		return len(s)
	}
	for _, marks := range breaks {
		end := 0
		for _, mark := range marks {
			if i := strings.LastIndex(s[limit/2:limit], mark); i >= 0 {
				end = max(end, limit/2+i+len(mark))
			}
		}
		if end > 0 {
			return end
		}
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	// A mark stays with its letter.
	for end := limit; end > 0; {
		if !unicode.IsMark(RuneAt(s, end)) {
			return end
		}
		_, size := utf8.DecodeLastRuneInString(s[:end])
		end -= size
	}
	return limit
}

// FirstBreak returns the best place in s to start from. s may itself begin within a character.
func FirstBreak(s string) int {
	for _, marks := range breaks {
		for _, mark := range marks {
			if i := strings.Index(s, mark); i >= 0 {
				return i + len(mark)
			}
		}
	}
	i := 0
	for i < len(s) && !utf8.RuneStart(s[i]) {
		i++
	}
	return i
}

// Chunks cuts s into parts of at most size code points, and leaves out only the white space between them.
func Chunks(s string, size int) []Span {
	var chunks []Span
	for start := Skip(s, 0, unicode.IsSpace); start < len(s); {
		left := size
		limit := Skip(s, start, func(rune) bool { left--; return left >= 0 })
		end := start + LastBreak(s[start:], limit-start)
		chunks = append(chunks, Span{start, SkipBack(s, start, end, unicode.IsSpace)})
		start = Skip(s, end, unicode.IsSpace)
	}
	return chunks
}
