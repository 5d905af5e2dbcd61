package detect

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
)

// cue is what the words before some digits say that they are.
type cue int

const (
	noCue cue = iota
	phoneCue
	otherCue
	// labelCue is a phoneCue that may be no label of a phone number, such as "Office:".
	labelCue
	// faintCue is an otherCue that may be no label of the number: a lone #, or a word before a colon.
	faintCue
)

var (
	phoneWords = text.SetOf(`call called calling phone telephone cellphone tel ph mob mobile cell fax whatsapp sms
		ring dial hotline contact tél téléphone portable appeler appelez joindre teléfono telefono móvil movil celular
		llama llame llamar llámame llámenos telefone ligue telemóvel cellulare chiama chiamami telefon
		rufnummer handy mobil erreichen rufen telefoon bel тел телефон телефону звоните позвоните звони هاتف الهاتف اتصل
		جوال טלפון फ़ोन फोन landline telefax festnetz msisdn tlf tfno telp telepon telefonu puhelin
		thoại τηλ τηλεφωνο моб факс تلفن`)
	// These name a line only as a label, as in "Office: 555 0143" and "555 0143 (home)".
	lineLabels = text.SetOf(`office desk home work direct main reception switchboard daytime evening büro privat
		bureau domicile oficina casa ufficio`)
	// These are a cue only in a phrase, such as "reach me on".
	phoneVerbs = text.SetOf("text reach reached nå bereiken")
	otherWords = text.SetOf(`order invoice inv ref reference id tracking account acct isbn ean upc sku serial ticket
		case ssn card iban version build zip part model item po policy booking confirmation transaction code page pages
		vat imei pp total population timestamp epoch commande facture pedido factura ordine fattura bestellung bestellnummer
		rechnung rechnungsnummer kundennummer konto заказ заказа счет счета`)
	// These may stand between a cue and its number: a label's, and after a verb the others too.
	wordsForNumber = text.SetOf("number numbers numéro número numero nummer numer nomor номер")
	labelWords     = text.SetOf("num no nr n is was are ist lautet es est é è er är jest je adalah ειναι هو है là của tôi")
	verbWords      = text.SetOf(`me us him her them at on to the back now today directly moi nous au le al o a para
		unter sie uns mich på meg mig oss mij op по нам мне на على بي`)
	// "My number" is a phone number.
	possessives = text.SetOf("my his her our mon notre mi nuestro meu nosso mio nostro meine unsere mijn mitt mój мой наш")
	// In scripts without spaces, a cue is a part of a run.
	phoneParts = strings.Fields("電話 电话 手机 手機 携帯 連絡先 致电 撥打 拨打 전화 휴대폰 연락처 โทร")
	otherParts = strings.Fields("注文 订单 訂單 請求書 单号 编号 伝票 주문")
)

// cueBefore reads back from at, over a few words at most, and never past a number or a sentence's end.
func cueBefore(s string, at int) cue {
	const reach, mostWords = 64, 6
	floor := max(0, at-reach)
	found := noCue
	// direct holds while nothing but a label's words stand between a word and the number.
	direct := true
	following := ""
	for skipped := range mostWords {
		end := text.SkipBack(s, floor, at, notWordRune)
		start := text.SkipBack(s, floor, end, isLetterOrMark)
		gap := s[end:at]
		if direct && strings.Contains(gap, "#") {
			found = faintCue // unless it is "phone #"
		} else if direct && strings.ContainsAny(gap, "№$€£¥₹") {
			found = otherCue
		}
		if start == end || strings.ContainsAny(gap, "!?。") {
			return found
		}
		word := text.Fold(s[start:end])
		direct = direct && !strings.ContainsAny(gap, ",;、，")
		abbreviated := utf8.RuneCountInString(word) <= 3 || word == "acct"
		colon := strings.Contains(gap, ":")
		switch {
		case strings.Contains(gap, ".") && !abbreviated:
			return found
		case direct && (otherWords[word] || hasPart(word, otherParts)):
			if skipped == 0 && colon {
				return faintCue
			}
			return otherCue
		case skipped == 0 && found == noCue && (colon || gap == "-") && lineLabels[word]:
			return labelCue
		case isPhoneWord(word),
			phoneVerbs[word] && (skipped > 0 || colon),
			wordsForNumber[following] && possessives[word]:
			return phoneCue
		case !labelWords[word] && !wordsForNumber[word] && !verbWords[word]:
			return found
		}
		at = start
		direct = direct && (labelWords[word] || wordsForNumber[word])
		following = word
	}
	return found
}

// isPhoneWord also knows compounds, such as Handynummer.
func isPhoneWord(word string) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(word, "nummer"), "number")
	return phoneWords[word] || phoneWords[stem] || hasPart(word, phoneParts)
}

func hasPart(word string, parts []string) bool {
	if text.IsASCII(word) {
		return false
	}
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(word, part) })
}

// labelFollows spots a label that stands after its number and ends the entry, as in "555 0143 (fax)".
func labelFollows(s string, at int) bool {
	rest := ahead(s, at)
	start := text.Skip(rest, 0, func(r rune) bool { return r == ' ' || r == '(' || text.IsDash(r) })
	end := text.Skip(rest, start, isLetterOrMark)
	word := text.Fold(rest[start:end])
	if start == 0 || !phoneWords[word] && !lineLabels[word] {
		return false
	}
	next := text.RuneAt(rest, text.Skip(rest, end, func(r rune) bool { return r == ' ' }))
	return !text.IsWordRune(next) && next != ':' && next != '#'
}

// wordsBefore yields the folded words before a place, the nearest first, back to a number or a sentence's end.
func wordsBefore(s string, at int) iter.Seq[string] {
	const reach = 80
	return func(yield func(string) bool) {
		for floor := max(0, at-reach); ; {
			end := text.SkipBack(s, floor, at, notWordRune)
			start := text.SkipBack(s, floor, end, isLetterOrMark)
			gap := s[end:at]
			endsSentence := strings.ContainsAny(gap, "!?。") || strings.Contains(gap, ". ") && end-start > len("num")
			if start == end || endsSentence || !yield(text.Fold(s[start:end])) {
				return
			}
			at = start
		}
	}
}

// mentions reports whether one of the last few words before a place is one of words, or has one of parts in it.
func mentions(s string, at int, words map[string]bool, parts []string) bool {
	const mostWords = 6
	seen := 0
	for word := range wordsBefore(s, at) {
		if words[word] || hasPart(word, parts) {
			return true
		}
		if seen++; seen == mostWords {
			break
		}
	}
	return false
}

// columnOf returns a test of whether a place is in a table's column that one of the words heads.
func columnOf(s string, words map[string]bool) func(at int) bool {
	const longestRow = 1024
	header, _, isTable := strings.Cut(s[:min(len(s), longestRow)], "\n")
	i := strings.IndexAny(header, ",;\t|")
	if !isTable || i < 0 {
		return func(int) bool { return false }
	}
	separator := header[i : i+1]
	names := strings.Split(header, separator)
	return func(at int) bool {
		row := s[max(0, at-longestRow):at]
		column := strings.Count(row[strings.LastIndexByte(row, '\n')+1:], separator)
		return column < len(names) && isNamedBy(names[column], words)
	}
}

func isNamedBy(column string, words map[string]bool) bool {
	isWord := func(part string) bool { return words[text.Fold(part)] }
	return slices.ContainsFunc(text.NameParts(column), isWord) && len(strings.Fields(column)) <= 2
}
