package results

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"strings"
	"testing"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
	"github.com/conductor/conductor/testdata/support/expect"
)

var extensions = []string{".csv", ".xlsx", ".jsonl", ".html"}

const invoiceFields = `{"seller": {"type": "object", "properties": {"name": {}, "city": {}}}, "total": {},
	"lines": {"type": "array", "items": {"properties": {"what": {}, "amount": {}}}}}`

// batchOf returns a batch of a command whose output has some properties.
func batchOf(properties string, columns ...string) Batch {
	output := schema.Of("type", "object", "properties", object(properties), "additionalProperties", false)
	command := &registry.Command{Name: "read", Output: output}
	return Batch{Command: command, Source: "in.csv", Columns: columns, Untyped: true}
}

func object(text string) *value.Object {
	v, err := value.Parse([]byte(text))
	if err != nil {
		panic(err)
	}
	return v.(*value.Object)
}

func passed(columns, output string) Row {
	row := Row{Number: 1, Given: object(columns), Columns: object(columns), Input: []byte(`{}`)}
	row.Result.OK, row.Result.Output = true, json.RawMessage(output)
	return row
}

func failed(columns, feedback string) Row {
	row := Row{Number: 1, Given: object(columns), Columns: object(columns)}
	row.Result.Code, row.Result.Verdict.Feedback = runtime.Rejected, feedback
	return row
}

func withEvidence(t testing.TB, row Row, evidence string) Row {
	row.Result.Evidence = expect.Decode[*runtime.Evidence](t, evidence)
	return row
}

func invoices() []Row {
	first := passed(`{"id": "007"}`, `{"total": -12.5, "seller": {"name": "Müller", "city": null},
		"lines": [{"what": "Tea", "amount": 2.25}, {"what": "Refund", "amount": -14.75}]}`)
	first.Result.Unchecked = []string{"lines.what"}
	return []Row{
		first,
		failed(`{"id": "008"}`, "adds_up: it does not"),
		passed(`{"id": "009"}`, `{"total": 0, "seller": null, "lines": []}`),
	}
}

// written returns the file that some rows make. adjust may lower its limits.
func written(t testing.TB, extension string, b Batch, rows []Row, adjust ...func(*file)) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out"+extension)
	f, err := Create(path, b)
	expect.NoError(t, err)
	for _, change := range adjust {
		change(f.(*file))
	}
	for _, row := range rows {
		expect.NoError(t, f.Add(t.Context(), row))
	}
	expect.NoError(t, f.Commit(t.Context()))
	return contents(t, path)
}

func contents(t testing.TB, path string) string {
	data, err := os.ReadFile(path)
	expect.NoError(t, err)
	return string(data)
}

func csvOf(lines ...string) string { return "\uFEFF" + strings.Join(lines, "\r\n") + "\r\n" }

func TestCSVHasALineForEachElement(t *testing.T) {
	expect.Equal(t, "the file", written(t, ".csv", batchOf(invoiceFields, "id"), invoices()), csvOf(
		"row,id,seller.name,seller.city,total,lines.what,lines.amount,ok,reason,unchecked",
		"1,007,Müller,,-12.5,Tea,2.25,true,,lines.what",
		"1,007,Müller,,-12.5,Refund,-14.75,true,,lines.what",
		"2,008,,,,,,false,adds_up: it does not,",
		"3,009,,,0,,,true,,",
	))
}

func TestJSONLinesKeepsListsAndNumbers(t *testing.T) {
	rows := append(invoices(), passed(`{"id": 12345678901234567890}`, `{"total": "=1"}`))
	expect.Equal(t, "the file", written(t, ".jsonl", batchOf(invoiceFields, "id"), rows),
		`{"id":"007","seller.name":"Müller","seller.city":null,"total":-12.5,`+
			`"lines":[{"what":"Tea","amount":2.25},{"what":"Refund","amount":-14.75}],"ok":true,"unchecked":"lines.what"}
{"id":"008","ok":false,"reason":"adds_up: it does not"}
{"id":"009","total":0,"lines":[],"ok":true}
{"id":12345678901234567890,"total":"=1","ok":true}
`)
}

func TestColumns(t *testing.T) {
	for name, c := range map[string]struct {
		fields string
		rows   []Row
		want   string
	}{
		"no rows": {`{"slug": {}}`, nil, csvOf("slug,ok,reason,unchecked")},
		"an open object": {`{"data": {"type": "object"}}`, []Row{
			passed(`{}`, `{"data": {"a": 1, "b": null}}`), passed(`{"id": "x"}`, `{"data": {"c": {"d": true}, "a": 2}}`),
		}, csvOf("id,a,b,c.d,ok,reason,unchecked", ",1,,,true,,", "x,2,,true,true,,")},
		"clashes": {`{}`, []Row{passed(`{"Total": "a", "OK": "b"}`, `{"total": 1, "ok": 2, "x.y": 3, "x": {"y": 4}}`)},
			csvOf("Total,input.OK,output.total,output.ok,x.y,output.x.y,ok,reason,unchecked", "a,b,1,2,3,4,true,,")},
		"lists side by side and within each other": {`{}`,
			[]Row{passed(`{}`, `{"tags": ["a"], "claims": [{"text": "t", "quotes": ["q", "r"]}]}`)},
			csvOf("row,tags,claims.text,claims.quotes,ok,reason,unchecked", "1,a,,,true,,", "1,,t,q,true,,", "1,,t,r,true,,")},
		"a value in one row and a list in another": {`{}`, []Row{passed(`{}`, `{"a": 1}`), passed(`{}`, `{"a": [2]}`)},
			csvOf("row,a,output.a,ok,reason,unchecked", "1,1,,true,,", "2,,2,true,,")},
		"an output that is no object": {`{}`, []Row{passed(`{}`, `"a"`)}, csvOf("output,ok,reason,unchecked", "a,true,,")},
	} {
		expect.Equal(t, name, written(t, ".csv", batchOf(c.fields), c.rows), c.want)
	}
}

func TestNoTextBecomesAFormulaInCSV(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+49 30": "'+49 30", "@SUM(A1)": "'@SUM(A1)", "-1+A1": "'-1+A1", " =1": "' =1", "＝1": "'＝1",
		"\t=1": "\"'\t=1\"", "a;=1": `"a;=1"`, "-12.50": "-12.50", "-1,5": `"-1,5"`, "-": "-", "007": "007",
		"a\rb\n\"c\"": "\"a\rb\n\"\"c\"\"\"",
	} {
		row := passed(string(value.NewObject(text, text).JSON()), `{}`)
		got := written(t, ".csv", batchOf(`{}`), []Row{row})
		expect.Equal(t, text, got, csvOf(want+",ok,reason,unchecked", want+",true,,"))
	}
}

func TestKeysAndListsPastTheLimitAreKeptAsJSON(t *testing.T) {
	keys, lists := value.NewObject(), value.NewObject()
	for i := range maxColumns {
		keys.Set(fmt.Sprint("k", i), i)
	}
	for i := range maxLists + 1 {
		lists.Set(fmt.Sprint("l", i), []value.Value{i})
	}
	got := written(t, ".csv", batchOf(`{}`), []Row{passed(`{}`, string(keys.JSON()))})
	expect.Has(t, got, ",other fields,ok,", `,""k1999"":1999}",true`)
	expect.Has(t, written(t, ".csv", batchOf(`{}`), []Row{passed(`{}`, string(lists.JSON()))}), ",49,[50],true")
}

const placedEvidence = `{"fields": [{"path": "output.total", "check": "grounded", "unchecked": "stale"},
		{"path": "output.lines[].what", "check": "grounded", "unchecked": "a guess"}],
	"spans": [
		{"path": "output.total", "text": "12,50", "file": "a.pdf", "ambiguous": true,
			"places": [{"page": 2, "line": 7, "box": [1, 2, 3, 4], "ocr": true}]},
		{"path": "output.lines[1].what", "text": "Refund", "file": "a.pdf",
			"places": [{"page": 1, "line": 3, "sheet": "May", "cell": "B3"}]}]}`

func TestPlacesInCSVAndJSONLines(t *testing.T) {
	rows := []Row{withEvidence(t, invoices()[0], placedEvidence)}
	expect.Has(t, written(t, ".csv", batchOf(invoiceFields), rows), ",unchecked,places\r\n",
		`Tea,2.25,true,,lines.what,"total: page 2, line 7 (OCR, ambiguous)"`+"\r\n",
		`-14.75,true,,lines.what,"total: page 2, line 7 (OCR, ambiguous); lines 2.what: sheet May, cell B3"`)
	expect.Has(t, written(t, ".jsonl", batchOf(invoiceFields), rows), `"places":[{"field":"total","check":"grounded",`+
		`"file":"a.pdf","page":2,"line":7,"box":[1,2,3,4],"ocr":true,"ambiguous":true,"text":"12,50"},`)
}

func TestCreateRefusesWhatCannotBeWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	expect.NoError(t, os.Mkdir("folder.csv", 0o755))
	expect.NoError(t, os.WriteFile("in.csv", nil, 0o644))
	for path, want := range map[string]string{
		"out.xls":      "cannot tell the format of out.xls; end its name in .csv, .xlsx, .jsonl or .html",
		"folder.csv":   "cannot write folder.csv: it is a folder; give --out another path",
		"in.csv/a.csv": "cannot write in.csv/a.csv: ",
	} {
		_, err := Create(path, batchOf(`{}`))
		expect.Equal(t, path+" is wrong usage", exit.IsUsage(err), true)
		expect.Has(t, fmt.Sprint(err), want)
	}
}

func TestResultsAreToldFromOtherFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a")
	wrote := func(extension, content string) bool {
		expect.NoError(t, os.WriteFile(path+extension, []byte(content), 0o600))
		return Wrote(path + extension)
	}
	placed := withEvidence(t, invoices()[0], placedEvidence)
	for _, extension := range extensions {
		for _, row := range append(invoices(), placed) {
			row.Given = object(`{"file": "a.pdf"}`)
			content := written(t, extension, batchOf(invoiceFields), []Row{row})
			expect.Equal(t, "results as "+extension, wrote(extension, content), true)
		}
		for _, content := range []string{"", "<p>a</p>", csvOf("id,ok,reason,unchecked,my note"), `{"ok":true}` + "\n"} {
			expect.Equal(t, content+" as "+extension, wrote(extension, content), false)
		}
	}
}

func TestAGoodFileStaysUntilCommit(t *testing.T) {
	for _, extension := range extensions {
		dir := t.TempDir()
		path := filepath.Join(dir, "out"+extension)
		expect.NoError(t, os.WriteFile(path, []byte("good"), 0o600))
		untouched := func(when string) {
			entries, _ := os.ReadDir(dir)
			expect.Equal(t, extension+" "+when, fmt.Sprint(len(entries), contents(t, path)), "1good")
		}
		f, err := Create(path, batchOf(invoiceFields))
		expect.NoError(t, err)
		expect.NoError(t, f.Add(t.Context(), invoices()[0]))
		if goruntime.GOOS != "windows" {
			untouched("as a kill would leave it")
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		expect.Has(t, fmt.Sprint(f.Commit(cancelled)), "context canceled")
		f.Discard()
		untouched("after a commit that was stopped")
	}
}

func TestMemoryStaysFlat(t *testing.T) {
	expect.Soak(t, "it writes 100,000 rows in each format")
	for _, extension := range extensions {
		f, err := Create(filepath.Join(t.TempDir(), "out"+extension), batchOf(invoiceFields))
		expect.NoError(t, err)
		rows, before := invoices(), liveBytes()
		for i := range 100_000 {
			expect.NoError(t, f.Add(t.Context(), rows[i%len(rows)]))
		}
		if grown := liveBytes() - before; grown > 2<<20 {
			t.Errorf("%s keeps %d bytes", extension, grown)
		}
		expect.NoError(t, f.Commit(t.Context()))
	}
}

func liveBytes() int64 {
	var stats goruntime.MemStats
	goruntime.GC()
	goruntime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func BenchmarkRows(b *testing.B) {
	for _, extension := range extensions {
		b.Run(extension, func(b *testing.B) {
			f, err := Create(filepath.Join(b.TempDir(), "out"+extension), batchOf(invoiceFields))
			expect.NoError(b, err)
			rows := invoices()
			for i := range b.N {
				expect.NoError(b, f.Add(b.Context(), rows[i%len(rows)]))
			}
			expect.NoError(b, f.Commit(b.Context()))
		})
	}
}
