package detect

import (
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// cue is what the words before some digits say that they are.
type cue int

const (
	noCue cue = iota
	phoneCue
	otherCue
	// faintCue is an otherCue that may be no label of the number: a lone #, or a word before a colon.
	faintCue
)

var (
	phoneWords = text.SetOf("call called calling phone telephone cellphone tel ph mob mobile cell fax whatsapp sms ring dial hotline contact " +
		"tél téléphone portable appeler appelez joindre teléfono telefono móvil movil celular llama llame llamar llámame llámenos telefone ligue telemóvel cellulare chiama chiamami " +
		"telefon telefonnummer rufnummer handy mobil erreichen rufen telefoon bel тел телефон телефону звоните позвоните звони هاتف الهاتف اتصل جوال טלפון फ़ोन फोन")
	// These are a cue only in a phrase, such as "reach me on".
	phoneVerbs = text.SetOf("text reach reached nå bereiken")
	otherWords = text.SetOf("order invoice inv ref reference id tracking account acct isbn ean upc sku serial ticket case ssn card iban version build zip part model item po " +
		"policy booking confirmation transaction code page pages pp total population timestamp epoch commande facture pedido factura ordine fattura bestellung bestellnummer " +
		"rechnung rechnungsnummer kundennummer konto заказ заказа счет счета")
	// These may stand between a cue and its number: a label's, and after a verb the others too.
	labelWords = text.SetOf("number num no nr n is was numéro número numero nummer номер ist es est")
	verbWords  = text.SetOf("me us him her them at on to the back now today directly moi nous au le al o a para unter sie uns mich på meg mig oss mij op по нам мне на على بي")
	// In scripts without spaces, a cue is a part of a run.
	phoneParts = strings.Fields("電話 电话 手机 手機 携帯 連絡先 致电 撥打 拨打 전화 휴대폰 연락처 โทร")
	otherParts = strings.Fields("注文 订单 訂單 請求書 单号 编号 伝票 주문")
)

// cueBefore reads back from at, over a few words at most, and never past a number or a sentence's end.
func cueBefore(s string, at int) cue {
	const reach = 64
	floor, found, direct, numbered := max(0, at-reach), noCue, true, false
	for words := range 6 {
		end := text.SkipBack(s, floor, at, func(r rune) bool { return !text.IsWordRune(r) })
		start := text.SkipBack(s, floor, end, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) })
		gap := s[end:at]
		if direct && strings.ContainsAny(gap, "#№$€£¥₹") {
			found = map[bool]cue{true: faintCue, false: otherCue}[strings.Contains(gap, "#")] // unless it is "phone #"
		}
		if start == end || strings.ContainsAny(gap, "!?。") {
			return found
		}
		word := text.Fold(s[start:end])
		has := func(part string) bool { return strings.Contains(word, part) }
		direct = direct && !strings.ContainsAny(gap, ",;、，")
		switch abbreviated := len([]rune(word)) <= 3 || word == "acct"; {
		case strings.Contains(gap, ".") && !abbreviated:
			return found
		case direct && (otherWords[word] || !text.IsASCII(word) && slices.ContainsFunc(otherParts, has)):
			if words == 0 && strings.Contains(gap, ":") {
				return faintCue
			}
			return otherCue
		case phoneWords[word], phoneVerbs[word] && (words > 0 || strings.Contains(gap, ":")), numbered && (word == "my" || word == "his" || word == "her" || word == "our"), !text.IsASCII(word) && slices.ContainsFunc(phoneParts, has):
			return phoneCue
		case !labelWords[word] && !verbWords[word]:
			return found
		}
		at, direct, numbered = start, direct && labelWords[word], word == "number"
	}
	return found
}

// phoneColumn returns a test of whether a place is in a table's column of phone numbers.
func phoneColumn(s string) func(at int) bool {
	header, _, isTable := strings.Cut(s[:min(len(s), 1024)], "\n")
	separator := strings.IndexAny(header, ",;\t|")
	if !isTable || separator < 0 {
		return func(int) bool { return false }
	}
	names := strings.Split(header, header[separator:separator+1])
	return func(at int) bool {
		row := s[max(0, at-1024):at]
		column := strings.Count(row[strings.LastIndexByte(row, '\n')+1:], header[separator:separator+1])
		return column < len(names) && slices.ContainsFunc(text.NameParts(names[column]), func(part string) bool { return phoneWords[text.Fold(part)] }) && len(strings.Fields(names[column])) <= 2
	}
}
