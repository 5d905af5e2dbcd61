// Package pii finds the personal data in a text, and checks a redaction of it. Start at Read.
//
// It joins what other packages know: text/detect finds addresses and numbers, and redact finds secrets. A name or a
// postal address cannot be found by code, so shapes.go says only what could be one.
package pii

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// The kinds of personal data.
const (
	email   = "email"
	phone   = "phone"
	card    = "card"
	iban    = "iban"
	ssn     = "ssn"
	secret  = "secret"
	name    = "name"
	address = "address"
)

// Kinds lists them. Where two claim the same characters, the earlier one has them.
var Kinds = []string{secret, email, iban, card, ssn, phone, name, address}

// Item is a span that may be hidden.
type Item struct {
	text.Span
	Kind string
	// plain is set if it must be hidden.
	plain bool
}

// Text is a text, with the personal data of some kinds found in it.
type Text struct {
	written string
	kinds   []string
	// items are in the order of their starts. The plain ones do not overlap.
	items []Item

	profile func() *lang.Profile
	inDate  func() func(text.Span) bool
	// last is kept because each rule asks about the same redaction.
	last struct {
		redacted, marker string
		aligned          text.Alignment
	}
}

// Read finds the personal data of those kinds in s, also where it is escaped as in a URL.
func Read(s string, kinds []string) (*Text, error) {
	for _, kind := range kinds {
		if !slices.Contains(Kinds, kind) {
			return nil, fmt.Errorf("%q is not a kind of personal data; want %s", kind, strings.Join(Kinds, ", "))
		}
	}
	t := &Text{written: s, kinds: kinds}
	t.profile = sync.OnceValue(func() *lang.Profile { return lang.Read(s) })
	t.inDate = sync.OnceValue(func() func(text.Span) bool {
		var spans []text.Span
		for _, date := range detect.Dates(s, t.profile()) {
			if date.Plain {
				spans = append(spans, date.Span)
			}
		}
		return text.Overlapping(spans)
	})
	t.items = t.settle(t.candidates())
	return t, nil
}

// Is reports whether t was read from that text for those kinds.
func (t *Text) Is(s string, kinds []string) bool {
	return t.written == s && slices.Equal(t.kinds, kinds)
}

func (t *Text) wants(kind string) bool { return slices.Contains(t.kinds, kind) }

// candidates returns the items of each kind, the stronger claims first.
func (t *Text) candidates() []Item {
	s := text.CRAsLF(t.written)
	// A secret's escapes are its own, and other kinds are best read without them.
	items := t.secrets(s)
	if unescaped := text.Unescape(s); unescaped.Text != s {
		for _, item := range append(t.secrets(unescaped.Text), contactsAndNumbers(unescaped.Text)...) {
			item.Span = unescaped.Written(item.Span)
			items = append(items, item)
		}
	}
	items = append(items, contactsAndNumbers(s)...)
	slices.SortStableFunc(items, func(a, b Item) int { return slices.Index(Kinds, a.Kind) - slices.Index(Kinds, b.Kind) })
	return items
}

func (t *Text) secrets(s string) (items []Item) {
	if !t.wants(secret) {
		return nil
	}
	for _, found := range redact.Find(s) {
		items = append(items, Item{found.Span, secret, found.Plain})
	}
	// Of two readings of a secret, the longer one leaves less of it.
	slices.SortStableFunc(items, func(a, b Item) int { return (b.End - b.Start) - (a.End - a.Start) })
	return items
}

// contactsAndNumbers finds all of these kinds, wanted or not, so that a card is never taken for a phone number.
func contactsAndNumbers(s string) []Item {
	items := append(emailsIn(s), phonesIn(s)...)
	var plainPhones []text.Span
	for _, item := range items {
		if item.Kind == phone && item.plain {
			plainPhones = append(plainPhones, item.Span)
		}
	}
	for kind, find := range map[string]func(string) []detect.Identifier{
		iban: detect.IBANs, card: detect.Cards, ssn: detect.SSNs,
	} {
		for _, found := range find(s) {
			// One phone number in ten has a card's check digit.
			items = append(items, Item{found.Span, kind, found.Plain && !within(plainPhones, found.Span)})
		}
	}
	return items
}

// within reports whether one of the spans, which are in order, holds the whole of span.
func within(spans []text.Span, span text.Span) bool {
	i, _ := slices.BinarySearchFunc(spans, span.End, func(s text.Span, end int) int { return s.End - end })
	return i < len(spans) && spans[i].Start <= span.Start
}

func emailsIn(s string) (items []Item) {
	for _, span := range append(detect.Emails(s), detect.MistypedEmails(s)...) {
		items = append(items, Item{span, email, true}, Item{Span: withScheme(s, span, "mailto:"), Kind: email})
	}
	for _, spelled := range detect.SpelledEmails(s) {
		items = append(items, Item{Span: spelled.Span, Kind: email})
	}
	return items
}

func phonesIn(s string) (items []Item) {
	inURL := text.Overlapping(detect.URLs(s))
	for _, p := range detect.Phones(s, detect.Dates(s, lang.Read(s))) {
		items = append(items, Item{p.Span, phone, p.Plain || !inURL(p.Span) && p.IsLikely(s)})
		full := text.Span{Start: p.Start, End: p.FullEnd}
		for _, span := range []text.Span{full, withScheme(s, p.Span, "tel:"), withScheme(s, full, "tel:")} {
			if span != p.Span {
				items = append(items, Item{Span: span, Kind: phone})
			}
		}
	}
	return items
}

func withScheme(s string, span text.Span, scheme string) text.Span {
	if strings.HasSuffix(s[:span.Start], scheme) {
		span.Start -= len(scheme)
	}
	return span
}

// settle gives each character to the first plain item that claims it, and keeps the items of the wanted kinds.
func (t *Text) settle(candidates []Item) (items []Item) {
	owners := make([]byte, len(t.written)) // the place of the owner's kind in Kinds, from 1
	plainTexts := map[string]bool{}
	for _, item := range candidates {
		own, claimed := byte(slices.Index(Kinds, item.Kind)+1), owners[item.Start:item.End]
		if owner := slices.Max(claimed); owner != 0 {
			// A part of a card is no phone number, but a wider reading of an item may be hidden in its place.
			if item.plain = false; owner != own && !slices.Contains(claimed, 0) {
				continue
			}
		}
		if item.plain {
			plainTexts[item.Of(t.written)] = true
			for i := range claimed {
				claimed[i] = own
			}
		}
		if t.wants(item.Kind) {
			items = append(items, item)
		}
	}
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	// What is plain in one place must not be left in another.
	for i, item := range items {
		if claimed := owners[item.Start:item.End]; plainTexts[item.Of(t.written)] && slices.Max(claimed) == 0 {
			items[i].plain, claimed[0] = true, 1
		}
	}
	return items
}
