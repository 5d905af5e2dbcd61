package quote

import (
	"strings"
	"sync"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// A word that denies in one language and not in another only makes a quote longer than it need be.
var negations = sync.OnceValue(func() map[string]bool {
	return text.SetOf(text.Fold(`not no never none neither nor nobody nothing nowhere cannot without unless except
		nicht kein keine keinen keinem keiner keines nie niemals niemand nichts weder ohne außer
		ne pas non jamais aucun aucune rien ni sans sauf nunca jamás ningún ninguno ninguna nadie tampoco sin excepto
		não nem nenhum nenhuma ninguém sem nessun nessuno nessuna senza né niet geen nooit zonder
		inte ej ikke ingen aldrig aldri uten uden ei eivät ilman bez nigdy není nejsou nikdy nu fără değil yok hiçbir
		tidak bukan tanpa không chưa δεν μην όχι χωρίς не нет ни без никогда нельзя ні немає
		لا لم لن ليس ليست غير بدون ولا ولم לא אין ללא ולא नहीं न बिना`))
})

// In scripts without spaces, these stand within a run of letters.
var unspacedNegation = text.Pattern(`[不没沒未无無非勿禁]|ない|なかっ|なく|ません|せず|않|없|못|아니|ไม่`)

// negationIn returns the first word of s that denies something, or "".
func negationIn(s string) string {
	for token, at := range text.Tokens(s) {
		if denies(s, token, at) {
			return at.Of(s)
		}
	}
	return unspacedNegation().FindString(s)
}

var numbered = text.Pattern(`^[.:] ?\d`)

func denies(s, token string, at text.Span) bool {
	if token == "no" { // also "number", and in Portuguese "in the"
		const around = 200
		near := s[max(0, at.Start-around):min(len(s), at.End+around)]
		return !numbered().MatchString(s[at.End:]) && lang.Read(near).Fit("pt") != lang.Evident
	}
	return negations()[token] || strings.HasSuffix(token, "n't")
}

// negationBefore returns the word just before a byte, if it denies what follows in the same sentence.
func negationBefore(s string, at int) string {
	const reach = 40
	if before := text.RuneBefore(s, at); strings.ContainsRune("不没沒未", before) {
		return string(before)
	}
	floor := max(0, at-reach)
	end := text.SkipBack(s, floor, at, func(r rune) bool { return unicode.IsSpace(r) || r == '-' })
	start := text.SkipBack(s, floor, end, func(r rune) bool { return text.IsWordRune(r) || text.IsApostrophe(r) })
	// In a table, "No" is the whole of its cell.
	inOtherCell := at-end > 1 && !strings.Contains(s[end:at], "\n") || s[end:at] == "\t" ||
		strings.Contains(s[end:at], "\n") && unicode.IsUpper(text.RuneAt(s, at))
	if word := (text.Span{Start: start, End: end}); !inOtherCell && denies(s, text.Fold(word.Of(s)), word) {
		return word.Of(s)
	}
	return ""
}
