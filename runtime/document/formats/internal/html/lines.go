package html

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/document/formats/internal/flow"
)

// gap is what stands between two words. Where several meet, the widest wins.
type gap int

const (
	noGap gap = iota
	spaceGap
	lineGap
	paragraphGap
)

// lines writes a gap only when a word follows it.
type lines struct {
	text strings.Builder
	gap  gap
	// marker is the bullet or number before the next word.
	marker string
	// struck says that the next word is struck out, and inStruck that the last one was.
	struck, inStruck bool
}

// end returns all that was written.
func (l *lines) end() string {
	l.closeStruck()
	return l.text.String()
}

func (l *lines) closeStruck() {
	if l.inStruck {
		l.text.WriteString(flow.Struck)
		l.separate(spaceGap)
	}
	l.inStruck = false
}

func (l *lines) afterDigit() bool {
	last, _ := utf8.DecodeLastRuneInString(l.text.String())
	return l.gap == noGap && unicode.IsDigit(last)
}

func (l *lines) separate(g gap) { l.gap = max(l.gap, g) }

func (l *lines) lineBreak() {
	if l.gap >= lineGap {
		l.gap = paragraphGap
	}
	l.separate(lineGap)
}

// words writes running text.
func (l *lines) words(text string) {
	for _, r := range text {
		switch {
		case unicode.IsSpace(r):
			l.separate(spaceGap)
		case unicode.IsControl(r), r == '\u00ad', r == '\u034f', r == '\u200b', r == '\ufeff':
			// A soft hyphen, or padding without width.
		case r == '\u200c' && (l.gap != noGap || l.text.Len() == 0):
			// Padding too, unless it is within a word.
		default:
			l.open()
			l.text.WriteRune(r)
		}
	}
}

// verbatim writes text with its own spaces and line ends.
func (l *lines) verbatim(text string) {
	if text != "" {
		l.open()
		l.text.WriteString(text)
	}
}

// block writes text that has its own marks.
func (l *lines) block(text string) {
	l.struck = false
	l.verbatim(strings.TrimRight(text, "\n"))
}

func (l *lines) open() {
	if !l.struck || l.gap >= lineGap {
		l.closeStruck()
	}
	if l.gap != noGap && l.text.Len() > 0 {
		between := [...]string{spaceGap: " ", lineGap: "\n", paragraphGap: "\n\n"}[l.gap]
		if strings.HasSuffix(l.text.String(), "\n") {
			between = between[1:]
		}
		l.text.WriteString(between)
	}
	l.text.WriteString(l.marker)
	if l.struck && !l.inStruck {
		l.text.WriteString(flow.Struck)
	}
	l.gap, l.marker, l.inStruck = noGap, "", l.struck
}
