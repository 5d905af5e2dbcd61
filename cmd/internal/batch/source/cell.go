package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/document/table"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// convert returns a cell as its field's type, and whether the field is to be set at all.
func (c *column) convert(cell table.Cell) (_ value.Value, present bool, _ error) {
	switch {
	case cell.Text == "" && !c.field.needed:
		return nil, false, nil
	case cell.Text == "":
		return c.empty()
	case cell.Kind == table.Uncalculated:
		return nil, false, errors.New("its formula has no saved value; open the file in a spreadsheet program and save it")
	case cell.Kind == table.Error || isErrorText(cell.Text):
		return nil, false, fmt.Errorf("the cell holds the error %s; correct its formula", cell.Text)
	case !utf8.ValidString(cell.Text):
		return nil, false, errors.New("the cell is not UTF-8, though the text before it is; save the file as UTF-8")
	}
	v, err := c.as(c.field.schema, cell, 0)
	return v, true, err
}

// isErrorText recognizes what a spreadsheet writes to a CSV file for a formula that failed.
func isErrorText(text string) bool {
	const errorTexts = " #N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC! "
	return text[0] == '#' && strings.Contains(errorTexts, " "+text+" ")
}

// empty returns what an empty cell means for a required field.
func (c *column) empty() (_ value.Value, present bool, _ error) {
	choices := slices.Concat(c.field.schema.Alternatives(), []*schema.Schema{c.field.schema})
	for _, v := range []value.Value{nil, "", []value.Value{}} {
		isKind := func(s *schema.Schema) bool { return s.HasType(value.TypeName(v)) && s.Constants() == nil }
		if slices.ContainsFunc(choices, isKind) {
			return v, true, nil
		}
	}
	return nil, false, fmt.Errorf("the cell is empty, and %s needs a value", c.field.name())
}

// as reads a cell as the first of a schema's types that it fits. Text comes first, so that 007 stays as it is.
func (c *column) as(s *schema.Schema, cell table.Cell, depth int) (value.Value, error) {
	s = c.field.resolve(s)
	switch {
	case depth > 2*deepestField:
		return cell.Text, nil
	case s.Constants() != nil:
		return c.constant(s.Constants(), cell)
	case s.Types() == nil && s.Alternatives() != nil:
		return c.alternative(s.Alternatives(), cell, depth)
	case s.HasType("string"):
		return c.text(s, cell)
	case s.Types() == nil:
		if v, err := value.Parse([]byte(cell.Text)); err == nil {
			return v, nil
		}
		return cell.Text, nil
	}
	var fault error
	for _, kind := range s.Types() {
		v, err := c.asKind(kind, s, cell, depth)
		if err == nil {
			return v, nil
		}
		if fault == nil && kind != "null" {
			fault = err
		}
	}
	return nil, cmp.Or(fault, notA(cell, "empty"))
}

func (c *column) asKind(kind string, s *schema.Schema, cell table.Cell, depth int) (value.Value, error) {
	switch kind {
	case "number", "integer":
		return c.number(cell, kind == "integer")
	case "boolean":
		return boolean(cell)
	case "array":
		return c.list(s, cell, depth)
	}
	if v, err := value.Parse([]byte(cell.Text)); err == nil && value.TypeName(v) == kind {
		return v, nil
	}
	return nil, notA(cell, "a JSON "+kind)
}

func notA(cell table.Cell, what string) error {
	return fmt.Errorf("%s is not %s", value.Brief(cell.Text), what)
}

func (c *column) alternative(choices []*schema.Schema, cell table.Cell, depth int) (value.Value, error) {
	isPlainText := func(s *schema.Schema) bool { return s.HasType("string") && s.Doc().Len() == 1 }
	if slices.ContainsFunc(choices, isPlainText) {
		return cell.Text, nil
	}
	var fault error
	var converted []value.Value
	for _, choice := range choices {
		v, err := c.as(choice, cell, depth+1)
		switch {
		case errors.As(err, &ambiguity{}):
			return nil, err
		case err != nil:
			fault = cmp.Or(fault, err)
		case len(choice.Faults("", v)) == 0:
			return v, nil
		default:
			converted = append(converted, v)
		}
	}
	if converted != nil {
		return converted[0], nil // the runtime says what is wrong with it
	}
	return nil, fault
}

func (c *column) constant(constants []value.Value, cell table.Cell) (value.Value, error) {
	if slices.Contains(constants, value.Value(cell.Text)) {
		return cell.Text, nil
	}
	var fitting []value.Value
	for _, constant := range constants {
		var read value.Value
		switch constant := constant.(type) {
		case string:
			if strings.EqualFold(constant, cell.Text) {
				read = constant
			}
		case bool:
			read, _ = boolean(cell)
		case nil:
			continue
		default:
			read, _ = c.number(cell, false)
		}
		if value.Equal(read, constant) {
			fitting = append(fitting, constant)
		}
	}
	if len(fitting) != 1 {
		return nil, notA(cell, "one of "+value.Brief(constants))
	}
	return fitting[0], nil
}

func (c *column) text(s *schema.Schema, cell table.Cell) (value.Value, error) {
	switch format := s.Text("format"); {
	case format == "date" || format == "date-time":
		return c.date(cell, format == "date-time")
	case cell.Value != "" && s.Has("pattern") && len(s.Faults("", cell.Text)) > 0:
		// The pattern may ask for the value, and not for how the sheet happens to show it.
		if stored := strings.TrimSuffix(cell.Value, midnight); len(s.Faults("", stored)) == 0 {
			return stored, nil
		}
	}
	return cell.Text, nil
}

const midnight = "T00:00:00"

func (c *column) date(cell table.Cell, withTime bool) (value.Value, error) {
	moment := cell.Value
	if cell.Kind != table.Date {
		var err error
		if moment, err = c.typedDate(cell.Text, withTime); err != nil {
			return nil, err
		}
	}
	switch {
	case moment == "":
		return nil, notA(cell, "a date such as 2025-03-04")
	case !withTime:
		return moment[:len(time.DateOnly)], nil
	case strings.ContainsAny(moment[len(time.DateOnly):], "Z+-"):
		return moment, nil
	}
	return moment + "Z", nil
}

func (c *column) typedDate(text string, withTime bool) (string, error) {
	readings, yearFirst := table.ReadDate(text), table.ReadYearFirst(text)
	// 25/03/04 is how many write the day first. With dashes, or if that gives 1931, the year is as likely to be first.
	isDoubtful := len(text) > 2 && text[2] == '-' || !strings.HasPrefix(cmp.Or(readings[0], readings[1]), "20")
	switch {
	case yearFirst != "" && c.yearFirst:
		return yearFirst, nil
	case yearFirst != "" && c.dates.flag == "" && isDoubtful:
		return "", fmt.Errorf("%s %w", value.Brief(text), errYearFirst)
	case c.yearFirst && readings[0] != readings[1]:
		return "", fmt.Errorf("%s does not fit --dates ymd; correct the cell or the flag", value.Brief(text))
	}
	for i, r := range readings {
		if !withTime && r != "" {
			readings[i] = r[:len(time.DateOnly)]
		}
	}
	likely := -1
	if strings.Count(text, ".") >= 2 { // no country writes the month first with dots
		likely = table.DayFirst
	}
	return c.dates.choose(text, readings, likely)
}

func (c *column) number(cell table.Cell, whole bool) (value.Value, error) {
	digits := cell.Value
	if cell.Kind != table.Number {
		readings, likely := table.ReadNumber(cell.Text), -1
		isWhole := func(reading string) bool { return !strings.Contains(reading, ".") }
		switch {
		case !whole || readings[0] == "" || readings[1] == "":
		case readings[0] == readings[1]:
			c.numbers.noDecimals = true
		case isWhole(readings[0]) != isWhole(readings[1]):
			c.numbers.noDecimals, likely = true, slices.IndexFunc(readings[:], isWhole)
		case c.numbers.noDecimals && len(readings[0]) > len(readings[1]):
			likely = table.DecimalPoint
		case c.numbers.noDecimals:
			likely = table.DecimalComma
		}
		var err error
		if digits, err = c.numbers.choose(cell.Text, readings, likely); err != nil {
			return nil, err
		}
	}
	switch {
	case digits == "":
		return nil, notA(cell, "a number")
	case whole && strings.Contains(digits, ".") && !strings.Contains(digits, "e+"):
		return nil, fmt.Errorf("%s is not a whole number", digits)
	}
	return value.ParseNumber(digits)
}

func boolean(cell table.Cell) (value.Value, error) {
	const (
		yes = " true t yes y 1 x on ✓ ✔ wahr ja vrai oui verdadero sí si vero sì verdadeiro sim waar истина да "
		no  = " false f no n 0 off falsch nein faux non falso não onwaar nee ложь нет "
	)
	switch word := " " + strings.ToLower(cmp.Or(cell.Value, cell.Text)) + " "; {
	case strings.Count(word, " ") > 2:
	case strings.Contains(yes, word):
		return true, nil
	case strings.Contains(no, word):
		return false, nil
	}
	return nil, notA(cell, "true or false")
}
