package source_test

import (
	"os"
	"testing"

	"github.com/conductor/conductor/cmd/internal/batch/source"
	"github.com/conductor/conductor/testdata/support/expect"
)

func TestALoneTextFileIsADocumentUnlessItHoldsRows(t *testing.T) {
	t.Chdir(t.TempDir())
	const document = `{"name":"T"} {"file":"a.txt"}`
	for content, want := range map[string]string{
		"alpha\n": document, "": document, "Dear Ann\nName, as you asked, follows\nBye\n": document,
		"Dear Ann,\nThanks, Bob\n": document, "Form\n\nName\nAnn\n": document, "[1] A note\n": document,
		"id\tname\n1\ta\n": `{"name":"a"} {"id":"1"}`, "May\nid;name\n1;a\n": `{"name":"a"} {"id":"1"}`,
		"name\na\n": `{"name":"a"}`, `{"name":"a"}`: `{"name":"a"}`,
	} {
		expect.NoError(t, os.WriteFile("a.txt", []byte(content), 0o600))
		expect.Equal(t, content, rowsOf(t, source.Options{Paths: []string{"a.txt"}}), want)
	}
	expect.NoError(t, os.WriteFile("a.txt", []byte("id\twho\n1\ta\n"), 0o600))
	o := source.Options{Paths: []string{"a.txt"}}
	expect.Has(t, rowsOf(t, o), "it has no column for name", "to take the file as one document, add --map FIELD=file")
	o.Maps = []string{"name=file"}
	expect.Equal(t, "as a document", rowsOf(t, o), document)
	o.Maps = []string{"name=who"}
	expect.Equal(t, "as a table", rowsOf(t, o), `{"name":"a"} {"id":"1"}`)
}
