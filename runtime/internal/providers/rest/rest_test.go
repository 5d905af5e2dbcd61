package rest

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/value"
)

func TestStyles(t *testing.T) {
	list := []value.Value{"a", "b c"}
	object := value.NewObject("x", 1, "y", 2)
	cases := []struct {
		in, style string
		explode   bool
		given     value.Value
		want      string
	}{
		{"path", "simple", false, list, "/a,b%20c"},
		{"path", "label", true, list, "/.a.b%20c"},
		{"path", "matrix", true, object, "/;x=1;y=2"},
		{"query", "form", true, list, "/?p=a&p=b%20c"},
		{"query", "form", false, object, "/?p=x,1,y,2"},
		{"query", "pipeDelimited", false, list, "/?p=a%7Cb%20c"},
		{"query", "deepObject", true, object, "/?p%5Bx%5D=1&p%5By%5D=2"},
	}
	for _, c := range cases {
		o := Operation{Base: &url.URL{Scheme: "https", Host: "a.example"}, Method: http.MethodGet, Path: "/"}
		o.Parameters = []Parameter{{Key: "p", Name: "p", In: c.in, Style: c.style, Explode: c.explode}}
		if c.in == "path" {
			o.Path = "/{p}"
		}
		r, err := o.request(t.Context(), value.NewObject("p", c.given))
		if err != nil {
			t.Fatal(err)
		}
		if got := r.URL.RequestURI(); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.in, c.style, got, c.want)
		}
	}
}

func TestAReplyBecomesABlockOfItsKind(t *testing.T) {
	cases := []struct{ mediaType, body, want string }{
		{"", "", `{"content":[{"type":"text","text":"HTTP 200 OK"}]}`},
		{"application/json", "[ 1 ]", `{"content":[{"type":"text","text":"[1]"}],"structuredContent":[1]}`},
		{"image/png", "\x00", `{"content":[{"data":"AA==","mimeType":"image/png","type":"image"}]}`},
		{"a/b", "\x00", `{"content":[{"resource":{"blob":"AA==","mimeType":"a/b","uri":"reply:t"},"type":"resource"}]}`},
	}
	for _, c := range cases {
		reply := remote.Reply{Code: http.StatusOK, MediaType: c.mediaType, Body: []byte(c.body)}
		if got := result(reply, "t"); string(got) != c.want {
			t.Errorf("%s: got %s, want %s", c.mediaType, got, c.want)
		}
	}
}
