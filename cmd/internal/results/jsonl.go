package results

import (
	"context"
	"encoding/json"
	"io"

	"github.com/conductor/conductor/runtime/value"
)

// jsonlFile has an object for each row, with the columns of the other tables as its keys. Lists stay lists.
type jsonlFile struct{ *table }

func (f jsonlFile) write(ctx context.Context, from *spool, w io.Writer) error {
	columns := f.header(false, f.places.filled, f.output.flatten(nil))
	return each(ctx, from, func(r record) error {
		held, line := byColumn(r.Cells), value.NewObject()
		for _, c := range columns {
			if cell, has := held[c.id]; has {
				line.Set(c.name, cell.json())
			}
		}
		if r.Sources != nil {
			line.Set(f.places.name, placesJSON(r.Sources))
		}
		_, err := w.Write(append(line.JSON(), '\n'))
		return err
	})
}

func (c cell) json() value.Value {
	if c.Kind == isText {
		return c.Text
	}
	return json.RawMessage(c.Text)
}

func placesJSON(sources []source) []json.RawMessage {
	places := make([]json.RawMessage, len(sources))
	for i, s := range sources {
		places[i] = value.Shallow(value.Encode(s)).Without("element", "value").JSON()
	}
	return places
}
