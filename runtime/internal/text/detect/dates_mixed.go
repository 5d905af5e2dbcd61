package detect

import "strings"

var romanMonths = strings.Fields("I II III IV V VI VII VIII IX X XI XII")

// mixed reads a date whose month is a Roman numeral, or a number that words or unlike signs part from the others:
// 14.VI.1985, 14 de 6 de 1985 and 14/6 1985. It returns the number of atoms that it took.
func (r *dateReader) mixed(atoms []atom) int {
	shape := shapeOf(atoms, 3)
	if len(shape) < 3 || atoms[1].setApart() || atoms[2].setApart() {
		return 0
	}
	day, month, year := atoms[0], atoms[1], atoms[2]
	first, second := r.s[day.End:month.Start], r.s[month.End:year.Start]
	if day.kind == fullYear {
		day, year = year, day
	}
	if day.kind != shortNumber || year.kind != fullYear || isUnusualYear(year) {
		return 0
	}
	readings := []yearMonthDay{{year.value, month.value, day.value}}
	plain := false
	switch {
	case month.kind == romanMonth:
		plain = month.link != ' ' || month.End-month.Start > 1
	case shape == "nnY" && strings.HasPrefix(first, " de") && strings.HasPrefix(second, " de"):
		plain = true
	case shape == "nnY" && first == "/" && (second == " " || second == "-"):
	case month.kind == shortNumber && first == " " && second == " " && month.padded && day.padded:
		if shape == "nnY" {
			readings = append(readings, yearMonthDay{year.value, day.value, month.value})
		}
	default:
		return 0
	}
	if !r.add(atoms[0], atoms[2], plain, readings...) {
		return 0
	}
	return 3
}
