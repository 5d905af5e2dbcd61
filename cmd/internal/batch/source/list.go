package source

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/document/table"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// list takes a JSON list, or else splits a cell and converts its parts.
func (c *column) list(s *schema.Schema, cell table.Cell, depth int) (value.Value, error) {
	if parsed, err := value.Parse([]byte(cell.Text)); err == nil && value.TypeName(parsed) == "array" {
		return parsed, nil
	}
	parts := []table.Cell{cell}
	if cell.Kind == table.Text {
		texts, err := c.split(cell, c.field.resolve(s.Items()))
		if err != nil {
			return nil, err
		}
		parts = nil
		for _, text := range texts {
			parts = append(parts, table.Cell{Text: text})
		}
	}
	items := make([]value.Value, len(parts))
	for i, part := range parts {
		item := s.Items()
		if i < len(s.PrefixItems()) {
			item = s.PrefixItems()[i]
		}
		var err error
		if items[i], err = c.as(item, part, depth+1); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// split drops the brackets around a list, and cuts it at the first of line breaks, semicolons, bars and commas that
// it has.
func (c *column) split(cell table.Cell, item *schema.Schema) (parts []string, _ error) {
	text := cell.Text
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		inner := strings.TrimSpace(text[1 : len(text)-1])
		switch {
		case strings.IndexAny(inner, `'"[{`) == 0:
			if parts = quotedItems(inner); parts == nil {
				return nil, notA(cell, `a list such as ["a", "b"]`)
			}
			return parts, nil
		case !strings.ContainsAny(inner, "[]"):
			text = inner
		}
	}
	separators := []string{"\n", ";", "|", ","}
	separator := ","
	if i := slices.IndexFunc(separators, func(s string) bool { return strings.Contains(text, s) }); i >= 0 {
		separator = separators[i]
	}
	ofNumbers := !item.HasType("string") && (item.HasType("number") || item.HasType("integer"))
	if separator == "," && ofNumbers && c.mayJoinDigits(text, !item.HasType("number")) {
		return nil, fmt.Errorf("in %s, a comma or a space may be within a number or between two; "+
			"put a semicolon after each number", value.Brief(cell.Text))
	}
	for part := range strings.SplitSeq(text, separator) {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts, nil
}

// mayJoinDigits reports whether a list of numbers has such as 1,250 or 1,5 or 100 200.
func (c *column) mayJoinDigits(text string, whole bool) bool {
	commaMayBeDecimal := !whole && (c.numbers.flag == "" || c.numbers.chosen == table.DecimalComma)
	for piece := range strings.SplitSeq(text, ", ") {
		parts := strings.Split(piece, ",")
		if len(parts) == 2 && commaMayBeDecimal && table.ReadNumber(piece)[table.DecimalComma] != "" {
			return true
		}
		for i, part := range parts {
			words := strings.Fields(part)
			if len(words) > 1 && table.ReadNumber(words[0]) != (table.Readings{}) && words[1][0]-'0' <= 9 ||
				i > 0 && table.ReadNumber(parts[i-1] + "," + part)[table.DecimalPoint] != "" {
				return true
			}
		}
	}
	return false
}

// quotedItems reads 'a', "b's" as Python writes them, or returns nil.
func quotedItems(text string) (items []string) {
	for text != "" {
		quote := text[0]
		if quote != '\'' && quote != '"' {
			return nil
		}
		var item strings.Builder
		for text = text[1:]; text == "" || text[0] != quote; {
			r, _, rest, err := strconv.UnquoteChar(text, quote)
			if err != nil {
				return nil
			}
			item.WriteRune(r)
			text = rest
		}
		items, text = append(items, item.String()), strings.TrimLeft(text[1:], ", \n")
	}
	return items
}
