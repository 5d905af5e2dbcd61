package detect

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Each line has a language, a kind, and folded words after their values, with _ between the words of a phrase. The
// value of a scale is its power of ten. ../tables derives the first list from CLDR.
//
//go:embed numberwords.txt
var cldrNumberWords string

// The second has what CLDR leaves out. Its loose words only suggest a number, and its homonyms are ordinary words too.
//
//go:embed numberwords_more.txt
var moreNumberWords string

type numberWord struct {
	value int64
	// whole is set if the words are a number, and goesOn if a longer phrase starts with them.
	whole, goesOn  bool
	loose, homonym bool
}

// lexicon is one language's words for numbers.
type lexicon struct {
	code    string
	words   map[string]numberWord
	scales  map[string]int32
	longest int // of the single words, in bytes
	stems   func() stems
}

var lexicons sync.Map // by code

// lexiconOf reads a language's lines when they are first needed.
func lexiconOf(code string) *lexicon {
	if l, known := lexicons.Load(code); known {
		return l.(*lexicon)
	}
	l := &lexicon{code: code, words: map[string]numberWord{}, scales: map[string]int32{}}
	l.stems = sync.OnceValue(l.readStems)
	for _, list := range []string{cldrNumberWords, moreNumberWords} {
		for line := range strings.Lines(list) {
			if rest, found := strings.CutPrefix(line, code+" "); found {
				kind, words, _ := strings.Cut(rest, ":")
				l.addLine(kind, words)
			}
		}
	}
	lexicons.Store(code, l)
	return l
}

func (l *lexicon) addLine(kind, words string) {
	var value int64
	for word := range strings.FieldsSeq(words) {
		if text.IsDigit(rune(word[0])) {
			value, _ = strconv.ParseInt(word, 10, 64)
			continue
		}
		word = lexiconForm(word)
		n := l.words[word]
		switch {
		case kind == "scale":
			l.scales[word] = int32(value)
			continue
		case kind == "homonym":
			n.homonym = true
		case !n.whole:
			n.value, n.whole, n.loose = value, true, kind != "cardinal"
		}
		l.words[word] = n
		if !strings.Contains(word, "_") {
			l.longest = max(l.longest, len(word))
		}
		for i := range len(word) {
			if word[i] == '_' {
				start := l.words[word[:i]]
				start.goesOn = true
				l.words[word[:i]] = start
			}
		}
	}
}

// lexiconForm leaves out the marks on an Arabic alef, as many writers do.
func lexiconForm(folded string) string {
	if text.IsASCII(folded) {
		return folded
	}
	return strings.Map(func(r rune) rune {
		if r == 'أ' || r == 'إ' || r == 'آ' {
			return 'ا'
		}
		return r
	}, folded)
}

// unspacedScale returns the power of the scale at i in a script without spaces, such as Thai, and where it ends.
func (sp *speller) unspacedScale(s string, i int) (power int32, end int) {
	i = text.Skip(head(s, i+1), i, func(r rune) bool { return r == ' ' })
	if r := text.RuneAt(s, i); !text.Unspaced(r) || isKorean(r) {
		return 0, 0
	}
	for _, l := range sp.lexicons {
		for word, p := range l.scales {
			if i+len(word) > end && strings.HasPrefix(s[i:], word) {
				power, end = p, i+len(word)
			}
		}
	}
	return power, end
}
