package search

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
)

func TestPassagesHoldTheAnswerInAnyLanguage(t *testing.T) {
	for _, c := range []struct{ filler, fact, question string }{
		{"The goods are sent by road. ", "The warranties expire after two years. ", "When does a warranty expire?"},
		{"Die Ware kommt per Bahn. ", "Die Kündigungsfrist beträgt drei Monate. ", "Welche Frist gilt für die Kündigung?"},
		{"Товар доставляют поездом. ", "Гарантия действует два года. ", "Каков срок гарантии?"},
		{"货物由铁路运输。", "保修期为两年。", "保修期多长？"},
		{"สินค้าส่งทางรถไฟ ", "การรับประกันมีอายุสองปี ", "รับประกันนานเท่าไร"},
	} {
		const size = 300
		s := strings.Repeat(c.filler, 700) + c.fact + strings.Repeat(c.filler, 300)
		got := strings.Join(text.Texts(s, Passages(s, c.question, size)), "")
		if !strings.Contains(got, strings.TrimSpace(c.fact)) || utf8.RuneCountInString(got) > size {
			t.Errorf("%s: got %q", c.question, got)
		}
	}
}
