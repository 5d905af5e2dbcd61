package settings

import "testing"

func TestDefaultsFillZeroFieldsOfACopy(t *testing.T) {
	type entry struct {
		Size int  `json:"size"`
		TTL  *int `json:"ttl"`
	}
	type config struct {
		List   []entry `json:"list"`
		One    *entry  `json:"one"`
		Absent *entry  `json:"absent"`
	}
	const entrySchema = `{"properties": {"size": {"default": 5}, "ttl": {"default": 60}}}`
	schema := NewSchema(`{"properties": {
		"list": {"items": ` + entrySchema + `}, "one": ` + entrySchema + `, "absent": ` + entrySchema + `}}`)

	given := config{List: []entry{{TTL: new(0)}}, One: &entry{Size: 1}}
	filled := WithDefaults(given, schema())
	if got := filled.List[0]; got.Size != 5 || *got.TTL != 0 {
		t.Errorf("the list's entry is %d, %d", got.Size, *got.TTL)
	}
	if got := filled.One; got.Size != 1 || *got.TTL != 60 {
		t.Errorf("the single entry is %d, %d", got.Size, *got.TTL)
	}
	if filled.Absent != nil || given.List[0].Size != 0 || given.One.TTL != nil {
		t.Errorf("it made %v, and left the original as %v", filled.Absent, given)
	}
}

func TestOnlyPathsAreEdited(t *testing.T) {
	schema := NewSchema(`{"properties": {
		"file": {"x-path": true}, "files": {"x-path": true}, "url": {"x-path": true}, "name": {}}}`)
	given := `{"file":"a","files":["b","c"],"url":"https://a.example","name":"d"}`
	want := `{"file":"/a","files":["/b","/c"],"url":"https://a.example","name":"d"}`
	if got := EditPaths([]byte(given), schema(), func(path string) string { return "/" + path }); string(got) != want {
		t.Errorf("got %s", got)
	}
}
