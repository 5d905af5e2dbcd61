package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mozillazg/go-unidecode/table"
	"golang.org/x/text/unicode/norm"
)

// Letters that the Unidecode tables drop, or spell as punctuation.
var spellings = map[rune]string{
	'ə': "e", 'Ə': "E", 'ǝ': "e", 'Ǝ': "E", 'ɚ': "er", 'ɘ': "e", 'ʌ': "v", 'ẞ': "SS", 'ә': "a", 'Ә': "A",
	'ا': "a", 'أ': "a", 'إ': "i", 'آ': "a", 'ى': "a", 'ة': "a", 'ع': "a", 'ؤ': "w", 'ئ': "y", 'ٱ': "a",
	'א': "a", 'ע': "a", 'አ': "a", 'ኡ': "u", 'ኢ': "i", 'ኣ': "a", 'ኤ': "e", 'እ': "e", 'ኦ': "o", 'ኧ': "e", '𠮷': " Ji ",
	'ൺ': "n", 'ൻ': "n", 'ർ': "r", 'ൽ': "l", 'ൾ': "l", 'ൿ': "k", 'ৎ': "t", 'ຮ': "h", 'ۃ': "a", 'ې': "e",
}

// Transliterate writes the letters and digits of s in ASCII and leaves all else.
func Transliterate(s string) (string, error) {
	if IsASCII(s) {
		return s, nil
	}
	var out strings.Builder
	out.Grow(len(s))
	for _, r := range withKanaJoined(norm.NFC.String(s)) {
		switch {
		case r < utf8.RuneSelf:
			out.WriteByte(byte(r))
		case unicode.Is(unicode.Cf, r) && r != '\u200B' && r != '\u200C':
			// A soft hyphen or a direction mark does not part a word.
		case isEmojiMark(r):
		case !IsWordRune(r) && (r < 'Ⓐ' || r > 'ⓩ'):
			out.WriteRune(r)
		default:
			spelling, known := spell(r)
			if !known {
				return "", fmt.Errorf("the letter %c (%[1]U) has no known spelling in ASCII; replace it", r)
			}
			out.WriteString(spelling)
		}
	}
	return out.String(), nil
}

func spell(r rune) (string, bool) {
	if spelling, ok := spellings[r]; ok {
		return spelling, true
	}
	if unicode.IsDigit(r) {
		return string(ASCIIDigit(r)), true
	}
	if unicode.Is(unicode.Inherited, r) {
		return "", true // an accent
	}
	// Ligatures, styled letters and fractions are spelled by their parts.
	if parts := norm.NFKC.String(string(r)); parts != string(r) {
		spelling, err := Transliterate(parts)
		if strings.Contains(parts, "⁄") {
			spelling = " " + spelling // 1½ is not 11/2
		}
		return spelling, err == nil
	}
	spelling, listed := unidecode(r)
	if !listed {
		if base := RuneAt(norm.NFD.String(string(r)), 0); base != r {
			return spell(base)
		}
		return "", unicode.IsMark(r) || unicode.Is(unicode.Lm, r)
	}
	// A sign with no sound of its own, such as ь, is listed as punctuation.
	spelling = strings.Map(func(c rune) rune {
		if IsWordRune(c) {
			return c
		}
		return -1
	}, spelling)
	if unicode.Is(unicode.Han, r) {
		return " " + spelling + " ", spelling != "" || unicode.Is(unicode.Lm, r)
	}
	return spelling, spelling != "" || !unicode.Is(unicode.Lo, r) || strings.ContainsRune(silentLetters, r)
}

// Letters that stand for a pause or carry a vowel, and have no spelling of their own.
const silentLetters = "ءᄋㅇอອऽঽฯຯއੲੳའʔǀǁǂǃ"

const (
	anyKana     = `[\p{Hiragana}\p{Katakana}]`
	smallTsu    = "っッ"
	smallVowels = "ゃゅょャュョぁぃぅぇぉァィゥェォ"
)

var kanaPair = Pattern(`[` + smallTsu + `]?` + anyKana + `[` + smallVowels + `]|[` + smallTsu + `]` + anyKana + `?`)

// withKanaJoined spells the small kana, which change their neighbour: きょ is kyo, and って is tte.
func withKanaJoined(s string) string {
	if !strings.ContainsAny(s, smallTsu+smallVowels) {
		return s
	}
	return kanaPair().ReplaceAllStringFunc(s, func(kana string) string {
		letters := []rune(strings.TrimLeft(kana, smallTsu))
		if len(letters) == 0 {
			return ""
		}
		sound, _ := spell(letters[0])
		if len(letters) > 1 && sound != "" {
			small, _ := spell(letters[1])
			sound = sound[:len(sound)-1]
			if sound == "sh" || sound == "ch" || sound == "z" || sound == "j" {
				sound = strings.Replace(sound, "z", "j", 1)
				small = strings.TrimPrefix(small, "y")
			}
			if letters[0] == 'フ' || letters[0] == 'ふ' {
				sound = "f"
			}
			sound += small
		}
		if len(string(letters)) < len(kana) && sound != "" {
			return strings.Replace(sound[:1], "c", "t", 1) + sound
		}
		return sound
	})
}

func unidecode(r rune) (string, bool) {
	page, at := table.Tables[r>>8], int(r&0xFF)
	if at >= len(page) || strings.HasPrefix(page[at], "[?]") {
		return "", false
	}
	return page[at], true
}
