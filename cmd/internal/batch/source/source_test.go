package source_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/conductor/conductor/cmd/internal/batch/source"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/testdata/support/expect"
)

const fields = `{"type": "object", "additionalProperties": false, "required": ["name"], "properties": {
	"name": {"type": "string"}, "amount": {"type": "number"}, "due": {"type": "string", "format": "date"},
	"paid": {"type": "boolean"}, "note": {"type": "string"}, "max_count": {"type": "integer", "default": 3},
	"sent": {"type": "string", "format": "date-time"}, "tags": {"type": "array", "items": {"type": "string"}},
	"size": {"anyOf": [{"type": "integer"}, {"const": "auto"}]}, "kind": {"enum": ["bug", "idea"]},
	"data": {"type": "object"}, "nums": {"type": "array", "items": {"type": "number"}}}}`

func command(t testing.TB, input string) *registry.Command {
	c := &registry.Command{Name: "c", Input: &schema.Schema{}, Output: &schema.Schema{}}
	expect.NoError(t, c.Input.UnmarshalJSON([]byte(input)))
	expect.NoError(t, c.Output.UnmarshalJSON([]byte(`{"properties": {"name": {}, "total": {"type": "number"}}}`)))
	return c
}

// rowsOf has a line for each row, with its input or its fault and then its columns, and one for any error.
func rowsOf(t testing.TB, o source.Options) string {
	if o.Command == nil {
		o.Command = command(t, fields)
	}
	s, err := source.Open(t.Context(), o)
	if err != nil {
		return "refused: " + err.Error()
	}
	defer s.Close()
	var lines []string
	for row, err := range s.Rows {
		line := string(row.Input)
		switch {
		case err != nil:
			line = err.Error()
		case row.Fault != nil:
			line = row.Fault.Error()
		case row.File != "":
			line = string(s.WithText("T"))
		}
		if row.Columns != nil {
			line += " " + string(row.Columns.JSON())
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func read(t *testing.T, content string, o source.Options) string {
	t.Chdir(t.TempDir())
	expect.NoError(t, os.WriteFile("in", []byte(content), 0o600))
	o.Paths = []string{"in"}
	return rowsOf(t, o)
}

func TestABatchSavedAgainGivesTheSameRows(t *testing.T) {
	const clean = "ID,name,amount,due,paid,note\n" +
		"007,Zoë Müller,1250.5,2025-03-04,true,\"first, one\nsecond; \"\"line\"\"\"\n" +
		"008,Zoë Müller,12.505,2025-03-25,false,\"5\"\" nail\"\n"
	const german = "Bestellungen;;;;;;\r\n;;;;;;\r\nNote;ID;NAME ;Amount;Due;Paid;\r\n" +
		"\"first, one\r\nsecond; \"\"line\"\"\";007;Zoë Müller;1.250,50 €;04.03.2025;WAHR;\r\n;;;;;;\r\n" +
		"5\" nail;008;Zoë Müller;12,505;25.03.25;FALSCH;\r\n;Summe;;1.263,01;;;\r\n"
	const first = `"name":"Zoë Müller","amount":1250.5,"due":"2025-03-04","paid":true,` +
		`"note":"first, one\nsecond; \"line\""`
	const second = `"name":"Zoë Müller","amount":12.505,"due":"2025-03-25","paid":false,"note":"5\" nail"`
	tabs := strings.ReplaceAll(strings.ReplaceAll(clean, ",", "\t"), "first\t", "first,")
	windows, _ := charmap.Windows1252.NewEncoder().String(german)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tabs)
	workbook, err := os.ReadFile("../../../../runtime/document/table/testdata/orders.xlsx")
	expect.NoError(t, err)
	for name, content := range map[string]string{
		"clean": clean, "a mark": "\uFEFF" + clean, "CR": strings.ReplaceAll(clean, "\n", "\r"), "tabs": tabs,
		"bars":        "sep=|\n" + strings.ReplaceAll(tabs, "\t", "|"),
		"joined":      strings.Replace(clean, "008", "\uFEFFID,name,amount,due,paid,note\n008", 1),
		"month first": strings.NewReplacer("2025-03-04", "3/4/2025", "2025-03-25", "3/25/2025").Replace(clean),
		"German":      german, "Windows-1252": windows, "UTF-16": wide, "LibreOffice": string(workbook),
		"JSON Lines": `{"ID":"007",` + first + "}\r\n\r\n{" + second + `,"ID":"008"}`,
		"JSON array": "[\n" + `{"ID":"007",` + first + "},\n{" + second + `,"ID":"008","max_count":null}]`,
		"indented":   "{\n" + `"ID":"007",` + first + "}\n{\n" + second + `,"ID":"008"}`,
	} {
		want := "{" + first + `} {"ID":"007"}` + "\n{" + second + `} {"ID":"008"}`
		expect.Equal(t, name, read(t, content, source.Options{}), want)
	}
}

func TestCellsAreConvertedByTheSchema(t *testing.T) {
	for _, c := range [][3]string{
		{"note", "007", `,"note":"007"`}, {"note", "", ""}, {"Max Count", "1.000,00", `,"max_count":1000`},
		{"max-count", "1,250", `,"max_count":1250`}, {"amount", "12%", `,"amount":0.12`}, {"paid", "No", `,"paid":false`},
		{"due", "03.04.2025", `,"due":"2025-04-03"`}, {"sent", "2025-03-04 9:30", `,"sent":"2025-03-04T09:30:00Z"`},
		{"tags", "a, b; 007", `,"tags":["a, b","007"]`}, {"tags", `["a;b"]`, `,"tags":["a;b"]`},
		{"size", "5", `,"size":5`}, {"size", "Auto", `,"size":"auto"`}, {"kind", "BUG", `,"kind":"bug"`},
		{"tags", `['a, b', "it's", 'c\n']`, `,"tags":["a, b","it's","c\n"]`}, {"tags", "[urgent]", `,"tags":["urgent"]`},
		{"tags", "[a] b, [c]", `,"tags":["[a] b","[c]"]`}, {"nums", "1,250.50; 2", `,"nums":[1250.5,2]`},
		{"nums", "1,2,3", `,"nums":[1,2,3]`}, {"nums", "100, 200", `,"nums":[100,200]`},
		{"data", `{"a": 1}`, `,"data":{"a":1}`}, {"data.who", "007", `,"data":{"who":"007"}`},
	} {
		got := read(t, fmt.Sprintf("name\t%s\n\t%s\nb\t", c[0], c[1]), source.Options{})
		got, _, _ = strings.Cut(strings.Replace(got, `"name":"b"`, `"name":""`, 1), "\n")
		expect.Equal(t, c[0]+" "+c[1], got, `{"name":""`+c[2]+"}")
	}
}

func TestRowsAndTheirFaults(t *testing.T) {
	maps := func(m ...string) source.Options { return source.Options{Maps: m} }
	for _, c := range []struct {
		content string
		source.Options
		want string
	}{
		{"name,amount\na,1.250\nb,1.250\n", maps(), `refused: in: in the column "amount", row 2, "1.250" may be 1.25 or ` +
			"1250; add --decimal point for the first, or --decimal comma for the second"},
		{"name,amount\na,1.250\n", source.Options{Decimal: "comma"}, `{"name":"a","amount":1250}`},
		{"name;amount;size\na;1.250;2,0\n", maps(), `{"name":"a","amount":1250,"size":2}`},
		{"name,due\na,03/04/2025\n", maps(), `refused: in: in the column "due", row 2, "03/04/2025" may be 2025-04-03 or ` +
			"2025-03-04; add --dates dmy for the first, or --dates mdy for the second"},
		{"name,due\na,03/04/2025\n", source.Options{Dates: "mdy"}, `{"name":"a","due":"2025-03-04"}`},
		{"name,amount\na,x\nb,#N/A\nc,1\nd,e,2\n", maps(), `column "amount": "x" is not a number` + "\n" +
			`column "amount": the cell holds the error #N/A; correct its formula` + "\n" + `{"name":"c","amount":1}` +
			"\nit has 3 cells and the header has 2; put quotes around a cell that holds the separator"},
		{"name,amount\na,5 kg\nb,6 kg\n", maps(), `refused: in: no cell of the column "amount" fits the field amount: ` +
			`in row 2, "5 kg" is not a number; correct it, or name another with --map amount=COLUMN`},
		{"Title\n\nid,Who\n1,a\n", maps(), `refused: in: it has no column for name; its columns are "id", "Who"; ` +
			"name one with --map name=COLUMN, or give all rows one value with --set name=VALUE"},
		{"Title\n\nname,Who\n1,a\n", maps("name=who"), `{"name":"a"} {"name":"1"}`},
		{"name,id\n1,a\n", maps("note=x"), `refused: in: it has no column "x" for --map; its columns are "name", "id"`},
		{"id,Who,sort\n1,a,name\n2,b,date\n", maps(), `refused: in: it has no column for name; its columns are "id", ` +
			`"Who", "sort"; name one with --map name=COLUMN, or give all rows one value with --set name=VALUE; ` +
			"if row 2 is the header, delete the rows above it"},
		{"name,Name\na,b\n", maps(), `refused: in: the columns "name", "Name (2)" all fit the field name; ` +
			`choose one, as with --map "name=Name (2)"`},
		{"name,Name\na,b\n", maps("name=Name (2)"), `{"name":"b"} {"name":"a"}`},
		{"name,Name\na,b\n", maps("name=name"), `{"name":"a"} {"Name (2)":"b"}`},
		{",name,x,x,\n0,a,1,2,\n", maps(), `{"name":"a"} {"column A":"0","x":"1","x (2)":"2"}`},
		{"name,max counts\na,1\n", maps(), `refused: in: the column "max counts" is almost the field max_count; ` +
			`add --map "max_count=max counts", or --map max_count= if it is something else`},
		{"name,notes,date\na,1,2\n", maps("note="), `{"name":"a"} {"notes":"1","date":"2"}`},
		{`{"id":1,"Name":"a","maxCount":2}`, maps(), `{"name":"a","max_count":2} {"id":1}`},
		{`{"name":"a"}` + "\n" + `{"name":"b","amuont":2}`, maps(), `{"name":"a"}` + "\n" + `the key "amuont" is almost ` +
			`the field amount; add --map amount=amuont, or --map amount= if it is something else {"amuont":2}`},
		{`[{"who":"a"},{"who":"b"}]`, maps(), `refused: in: it has no key for name; its keys are "who"; ` +
			"name one with --map name=KEY, or give all rows one value with --set name=VALUE"},
		{`[{"who":"a"}]`, maps("name=who"), `{"name":"a"}`},
		{`[{"name":"a"},{"na`, maps(), "refused: in: at object 2: not valid JSON: it ends too early"},
		{"name,total,output.name,id\na,\"1,5\",b,7\n", source.Options{Verify: true},
			`{"input":{"name":"a"},"output":{"name":"b","total":1.5}} {"id":"7"}`},
		{`{"input":{},"output":1,"name":"x"}`, source.Options{Verify: true}, `{"input":{},"output":1} {"name":"x"}`},
	} {
		expect.Equal(t, c.content, read(t, c.content, c.Options), c.want)
	}
}

func TestWhatIsInDoubtIsNotGuessed(t *testing.T) {
	const a, b = `{"name":"a"}`, `{"name":"b"}`
	const joined = `column "nums": in %q, a comma or a space may be within a number or between two; ` +
		"put a semicolon after each number"
	type options = source.Options
	for _, c := range []struct {
		content string
		options
		want string
	}{
		{"name,due\na,03/04/2025\nb,25/04/2025", options{Dates: "mdy"}, `{"name":"a","due":"2025-03-04"}` + "\n" +
			`column "due": "25/04/2025" does not fit --dates mdy; correct the cell or the flag`},
		{"name;amount\na;12,5", options{Decimal: "point"},
			`column "amount": "12,5" does not fit --decimal point; correct the cell or the flag`},
		{"name,due\na,25-12-31", options{}, `refused: in: in the column "due", row 2, "25-12-31" ` +
			"may start or end with its year; add --dates ymd, dmy or mdy"},
		{"name,due\na,25-12-31", options{Dates: "ymd"}, `{"name":"a","due":"2025-12-31"}`},
		{"name,due\na,25-12-31", options{Dates: "dmy"}, `{"name":"a","due":"1931-12-25"}`},
		{"name;size\na;1,000\nb;5", options{}, `{"name":"a","size":1000}` + "\n" + `{"name":"b","size":5}`},
		{"name;nums\na;1,250.50", options{}, fmt.Sprintf(joined, "1,250.50")},
		{"name;nums\na;1,5", options{}, fmt.Sprintf(joined, "1,5")},
		{"name;nums\na;100 200", options{}, fmt.Sprintf(joined, "100 200")},
		{"name,\na, x\nb,", options{}, "it has a value in column B, which has no name; put quotes around a cell that " +
			`holds the separator, or name that column {"column B":"x"}` + "\n" + b + ` {"column B":""}`},
		{"name,\na,x", options{}, a + ` {"column B":"x"}`},
		{"note,name\na\n,b", options{}, "it has only 1 of the header's 2 cells; add a separator for each empty one\n" + b},
		{"name,note\na\nb", options{}, a + "\n" + b},
		{"note\tname\nx\t\"a\ny\t5\"\n\tb", options{}, "a quote joins the lines 2 to 3, which each look like a row; " +
			`write a quote in a cell as "" and put quotes around the cell, or save the file as .xlsx` + "\n" + b},
		{"note,name\n1,\"a\nBye, b\"", options{}, `{"name":"a\nBye, b","note":"1"}`},
		{"name,Amount %,Amount\na,1,2", options{}, `{"name":"a","amount":2} {"Amount %":"1"}`},
		{"name,'=x,ok,reason\n'+49,'a,true,", options{}, `{"name":"+49"} {"=x":"'a","ok":"true","reason":""}`},
		{"name\n'+49", options{}, `{"name":"'+49"}`},
		{"name\nü\nM\xfcller\n", options{},
			"refused: in: line 2 is in UTF-8 and line 3 is not; correct the second, and save the file as UTF-8"},
		{"# comment\n" + a, options{}, "# comment\n" + a},
		{`{"rows":[` + a + "]}", options{},
			`refused: in: the rows seem to be under the key "rows"; give that list alone, as jq '.["rows"]' does`},
	} {
		expect.Equal(t, c.content, read(t, c.content, c.options), c.want)
	}
}

func TestChoosingASheet(t *testing.T) {
	o := source.Options{Paths: []string{"../../../../runtime/document/table/testdata/orders.xlsx"}, Sheet: "old"}
	expect.Equal(t, "the hidden sheet", rowsOf(t, o),
		`column "Amount": the cell holds the error #N/A; correct its formula {"ID":"001"}`)
	o.Sheet = "May"
	expect.Has(t, rowsOf(t, o), `it has no sheet "May"; give --sheet one of "Read me", "Orders", "Old"`)
	o.Sheet, o.Command = "", command(t, `{"properties": {"made_for_the_tests": {}, "note": {}}}`)
	expect.Has(t, rowsOf(t, o), `the sheets "Read me", "Orders" all fit c; choose one with --sheet NAME`)
	o.Command = command(t, `{"properties": {"made_for_the_tests": {}, "notes": {}}}`)
	expect.Has(t, rowsOf(t, o), `the sheet "Read me" fits c, but "Orders" may be meant; choose one with --sheet NAME. `+
		`In "Orders", the column "Note" is almost the field notes`)
}

func TestFoldersAndGlobs(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range strings.Fields("b.PDF a.txt old.doc x.zip ~$a.docx .a.txt .git/c.txt sub/c.txt out.csv") {
		path = filepath.Join("in [1]", path)
		expect.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		expect.NoError(t, os.WriteFile(path, nil, 0o600))
	}
	t.Chdir("in [1]")
	expect.NoError(t, os.WriteFile("out.csv", []byte("\uFEFFfile,ok,reason,unchecked\r\n"), 0o600))
	for paths, want := range map[string]string{
		".": "a.txt b.PDF old.doc sub/c.txt", "*.txt": "a.txt", "**/*.txt": "a.txt sub/c.txt", "b.PDF": "b.PDF",
		"../in [1]/sub": "../in [1]/sub/c.txt", "x.zip,~$a.docx,out.csv,a.txt": "a.txt x.zip",
		"**/sub/*.txt": "sub/c.txt", "../*/**/s?b/**/c.*": "../in [1]/sub/c.txt", "**/sub": "sub/c.txt", "a.txt": "a.txt",
		"../in [1]/**/a.txt": "../in [1]/a.txt", "**/*.png": "refused: no file fits **/*.png; check the path",
	} {
		got := rowsOf(t, source.Options{Paths: strings.Split(paths, ",")})
		got = strings.NewReplacer(`{"name":"T"} {"file":"`, "", `"}`, "", "\n", " ", `\\`, "/").Replace(got)
		expect.Equal(t, paths, got, want)
	}
	expect.Equal(t, "no match", rowsOf(t, source.Options{Paths: []string{"*.png"}}),
		"refused: no file fits *.png; check the path")

	two := command(t, `{"required": ["a", "b"], "properties": {"a": {"type": "string"}, "b": {"type": "string"}}}`)
	o := source.Options{Paths: []string{"*.txt"}, Command: two}
	expect.Has(t, rowsOf(t, o), "each of a, b could take the documents' text")
	o.Maps = []string{"b=file"}
	expect.Has(t, rowsOf(t, o), "c also needs a; give it with --set a=VALUE")
	o.Maps = nil
	o.Given, _ = input.ParseSet(t.Context(), []string{"a=1"}, two.Input, nil)
	expect.Equal(t, "with --set", rowsOf(t, o), `{"b":"T"} {"file":"a.txt"}`)
}

func FuzzRows(f *testing.F) {
	f.Add("Title\nname;amount;due;tags;size;data.a\na;1,5;3/14/25;a|b;5;x\n")
	f.Add(`[{"Name": "a", "data.a": 1, "id": 2}]`)
	path := filepath.Join(f.TempDir(), "in")
	f.Fuzz(func(t *testing.T, content string) {
		expect.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		o := source.Options{Paths: []string{path}}
		expect.Equal(t, "a second reading", rowsOf(t, o), rowsOf(t, o))
	})
}
