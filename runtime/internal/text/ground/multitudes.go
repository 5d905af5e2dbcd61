package ground

import (
	"strconv"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/internal/text"
)

// multitudes gives the least that each word for "very many" stands for.
var multitudes = sync.OnceValue(func() map[string]float64 {
	all := map[string]float64{}
	for least, words := range map[float64]string{
		12:  "dozens dizaines douzaines dutzende dutzenden decenas docenas dezenas decine dozzine tientallen десятки",
		100: "hundreds centaines hunderte hunderten cientos centenares centenas centinaia honderden сотни",
		1e3: "thousands milliers tausende tausenden miles millares milhares migliaia duizenden тысячи",
		1e6: "millions millionen millones milhões milioni miljoenen миллионы",
		1e9: "billions milliards milliarden bilhões miliardi miljarden миллиарды",
	} {
		for word := range strings.FieldsSeq(words) {
			all[word] = least
		}
	}
	return all
})

// multitude reads a word such as "thousands" that is not part of a number, or gives 0.
func (src *Source) multitude(word string) float64 {
	if word == "miles" && (!src.Profile().Suggests("es") || src.Profile().Suggests("en")) {
		return 0
	}
	return multitudes()[word]
}

// multitudesNotIn returns the words such as "thousands" for which other has no quantity that is large enough.
func (src *Source) multitudesNotIn(other *Source) []string {
	largest := sync.OnceValue(other.largestQuantity)
	var missing []string
	for word, span := range text.Runs(src.Text) {
		if least := src.multitude(word); least > 0 && least > largest() {
			missing = append(missing, span.Of(src.Text))
		}
	}
	return missing
}

// largestQuantity leaves out what looks like a year.
func (src *Source) largestQuantity() float64 {
	largest := 0.0
	for word := range text.Runs(src.Text) {
		largest = max(largest, src.multitude(word))
	}
	for _, n := range src.Numbers() {
		for _, reading := range n.Readings {
			value, _ := strconv.ParseFloat(reading, 64)
			after := nextWord(src.Text, n.End)
			isYear := n.End-n.Start == 4 && value >= 1900 && value < 2100 && (after == "" || src.isFunctionWord(after))
			if !isYear || after == "people" {
				largest = max(largest, value, -value)
			}
		}
	}
	return largest
}
