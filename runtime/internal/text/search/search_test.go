package search

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFindsTheToolFirst(t *testing.T) {
	documents := []Document{
		{"createIssue", "Opens a ticket in a repository.", "title labels"},
		{"list_issues", "Lists the issues of a repository.", "state"},
		{"getHTTPHeaders", "Shows what a server answers.", "url"},
		{"tenki", "東京の天気予報を取得します", ""},
		{"fanyi", "把文本翻译成英语", ""},
		{"nalssi", "서울의 날씨를 알려줍니다", ""},
		{"rechnung", "Erstellt eine Kundenrechnung für März.", ""},
		{"send", "Delivers a message.", "recipient The mailbox that gets it"},
		{"do", "Runs anything.", ""},
	}
	ix := New(documents)
	for query, want := range map[string]string{
		"creating issues": "createIssue", "list issue": "list_issues", "http header": "getHTTPHeaders", "明日の天気": "tenki",
		"翻译": "fanyi", "날씨": "nalssi", "Rechnungen erstellen": "rechnung", "marz": "rechnung", "mailbox": "send",
		"ＴＩＣＫＥＴ": "createIssue", "do": "do", "please execute it": "do",
	} {
		if hits := ix.Find(query, 1); len(hits) != 1 || documents[hits[0].Index].Name != want {
			t.Errorf("%q found %v, want %s", query, hits, want)
		}
	}
	if hits := append(ix.Find("zzzz of the", 5), New(nil).Find("issue", 5)...); len(hits) > 0 {
		t.Errorf("found %v, want nothing", hits)
	}
}

// The set is other people's, so it is not in this repository.
func BenchmarkToolE(b *testing.B) {
	dir := os.Getenv("CONDUCTOR_TOOLE")
	tools, _ := os.ReadFile(filepath.Join(dir, "tools.json"))
	queries, _ := os.ReadFile(filepath.Join(dir, "queries.jsonl"))
	var described map[string]string
	if json.Unmarshal(tools, &described) != nil {
		b.Skip("needs CONDUCTOR_TOOLE, a folder with tools.json and queries.jsonl")
	}
	var documents []Document
	for _, name := range slices.Sorted(maps.Keys(described)) {
		documents = append(documents, Document{Name: name, Description: described[name]})
	}
	ix := New(documents)
	var found, asked float64
	for b.Loop() {
		for line := range strings.Lines(string(queries)) {
			var q struct{ Query, Tool string }
			if err := json.Unmarshal([]byte(line), &q); err != nil {
				b.Fatal(err)
			}
			asked++
			if slices.ContainsFunc(ix.Find(q.Query, 5), func(h Hit) bool { return documents[h.Index].Name == q.Tool }) {
				found++
			}
		}
	}
	b.ReportMetric(100*found/asked, "%top5")
}
