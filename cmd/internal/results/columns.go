package results

import (
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/schema"
)

// An open object may bring new keys in every row. Past these counts they go into one column as JSON, and a list stays
// in its cell.
const (
	maxColumns = 2000
	maxLists   = 50
)

// column is a place in the rows, such as seller.name. Those within an object or a list hang under it.
type column struct {
	// id is its index among all of a table's.
	id   int
	path string
	// name is its header, once all columns are known.
	name    string
	members []*column
	byKey   map[string]*column
	// item stands for the elements, if a list was found here.
	item *column
	// rest holds the members for which there was no room.
	rest *column
	// filled is set once it had a value other than null.
	filled bool
	look   look
}

// layout is all the columns of a table.
type layout struct {
	columns []*column
	// lists are the columns that have an item.
	lists []*column
}

func (l *layout) newColumn(path string) *column {
	c := &column{id: len(l.columns), path: path}
	l.columns = append(l.columns, c)
	return c
}

// member returns the column for a key of an object, or nil if there is no room for it.
func (l *layout) member(object *column, key string) *column {
	c := object.byKey[key]
	if c == nil && len(l.columns) < maxColumns {
		if object.byKey == nil {
			object.byKey = map[string]*column{}
		}
		c = l.newColumn(join(object.path, key))
		object.byKey[key] = c
		object.members = append(object.members, c)
	}
	return c
}

// item returns the column for the elements of a list, or nil if there is no room for it.
func (l *layout) item(list *column) *column {
	if list.item == nil && len(l.lists) < maxLists {
		list.item = l.newColumn(list.path)
		l.lists = append(l.lists, list)
	}
	return list.item
}

// declare adds a schema's fields, so that they keep its order, and are there even if every row fails.
func (l *layout) declare(c *column, s *schema.Schema, lists listStyle) {
	if c == nil {
		return
	}
	for _, p := range s.Properties() {
		l.declare(l.member(c, p.Name), p.Schema, lists)
	}
	if s.HasType("array") && lists == listsApart {
		l.declare(l.item(c), s.Items(), lists)
	}
	for _, alternative := range s.Alternatives() {
		l.declare(c, alternative, lists)
	}
}

// flatten returns the columns to show for c and what hangs under it. In the place of a list stands what expand gives.
func (c *column) flatten(expand func(list *column) []*column) []*column {
	var shown []*column
	if c.filled || c.path != "" && c.members == nil && c.item == nil {
		shown = append(shown, c)
	}
	for _, m := range c.members {
		shown = append(shown, m.flatten(expand)...)
	}
	if c.item != nil {
		shown = append(shown, expand(c)...)
	}
	if c.rest != nil {
		shown = append(shown, c.rest)
	}
	return shown
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}

// within undoes join. The path itself stays as it is.
func within(outer, path string) string {
	if outer == "" {
		return path
	}
	return strings.TrimPrefix(path, outer+".")
}

// names hands out names that differ in more than case, as lookups in a spreadsheet need.
type names map[string]bool

// take returns a name if it is free, or else the other, with a number if need be.
func (n names) take(name, other string) string {
	for number := 1; n[strings.ToLower(name)]; number++ {
		if name = other; number > 1 {
			name += " " + strconv.Itoa(number)
		}
	}
	n[strings.ToLower(name)] = true
	return name
}
