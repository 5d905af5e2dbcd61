package main

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// api is an HTTP API that notes what it is sent.
type api struct {
	*httptest.Server
	mu   sync.Mutex
	seen []string
}

func newAPI(t testing.TB, answer http.HandlerFunc) *api {
	a := &api{}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		header := r.Header.Clone()
		for _, usual := range []string{"Accept", "Accept-Encoding", "User-Agent", "Content-Length"} {
			header.Del(usual)
		}
		a.mu.Lock()
		a.seen = append(a.seen, strings.TrimSpace(fmt.Sprintf("%s %s %s %s", r.Method, r.RequestURI, strings.TrimPrefix(fmt.Sprint(header), "map"), body)))
		a.mu.Unlock()
		w.Header().Set("Content-Type", "application/json")
		if r.Body = io.NopCloser(bytes.NewReader(body)); answer != nil {
			answer(w, r)
		} else {
			_, _ = fmt.Fprint(w, `{"n": 9007199254740993}`)
		}
	}))
	t.Cleanup(a.Close)
	return a
}

// heard returns the requests since it was last asked.
func (a *api) heard() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	seen := a.seen
	a.seen = nil
	return strings.Join(seen, "\n")
}

// listedTools returns a provider's input schemas, which a validator of its own has accepted.
func (p peer) listedTools(prefix string) map[string]*jsonschema.Schema {
	p.t.Helper()
	all := map[string]*jsonschema.Schema{}
	for _, tool := range decode[struct {
		Result struct {
			Tools []struct {
				Name        string
				InputSchema any
			}
		}
	}](p.t, strings.TrimPrefix(p.ask("tools/list", ""), "200 ")).Result.Tools {
		if name, own := strings.CutPrefix(tool.Name, prefix); own {
			c := jsonschema.NewCompiler()
			_ = c.AddResource("tool.json", tool.InputSchema) // Compile reports it
			all[name] = c.MustCompile("tool.json")
		}
	}
	return all
}

func TestOpenAPI(t *testing.T) {
	t.Parallel()
	a := newAPI(t, nil)
	g := gatewayOf(t, team+fmt.Sprintf("providers: [{name: api, type: openapi, spec_url: %q, base_url: '%s/v1?key=k', auth: {type: api_key, header: X-Key, value_env: S}}]",
		repository("testdata", "openapi", "shapes.yaml"), a.URL), "S=hunter-two")
	p := g.as("ada", "stateless")
	const key, list, object = "X-Key:[hunter-two]]", `["a","b c"]`, `{"R":1,"G":2}`
	for _, c := range [][3]string{
		{"getItem", `{"id":"a/b?c#d%é","page":2.0,"filter_name":"x&key=y","X-Trace":["a","b"],"theme":"a; b=c"}`,
			"GET /v1/items/a%2Fb%3Fc%23d%25%C3%A9?key=k&page=2&filter%5Bname%5D=x%26key%3Dy [Cookie:[theme=a%3B%20b%3Dc] X-Key:[hunter-two] X-Trace:[a,b]]"},
		{"getItem", `{"id":"7","page":null,"query_id":9007199254740993}`, "GET /v1/items/7?key=k&id=9007199254740993 [" + key},
		{"paths", `{"simple":` + object + `,"label":` + list + `,"matrix":` + list + `}`, "GET /v1/styles/R=1,G=2/.a.b%20c/;matrix=a;matrix=b%20c?key=k [" + key},
		{"queries", `{"form":` + list + `,"commas":` + object + `,"spaces":` + list + `,"pipes":` + list + `,"deep":{"a":{"b":[1]}},"free":` + object + `,"json":[1]}`,
			"GET /v1/styles?key=k&form=a&form=b%20c&commas=R,1,G,2&spaces=a%20b%20c&pipes=a%7Cb%20c&deep%5Ba%5D%5Bb%5D%5B0%5D=1&R=1&G=2&json=%5B1%5D [" + key},
		{"plant", `{"body":{"name":"a","note":null,"height":1,"country":"NO","children":[{"name":"b"}]}}`,
			`POST /v1/trees?key=k [Content-Type:[application/json] ` + key + ` {"name":"a","note":null,"height":1,"country":"NO","children":[{"name":"b"}]}`},
		{"put_forms", `{"body":{"a":"x&y=z","tags":["p","q"],"meta":{"k":"v"}}}`, "PUT /v1/forms?key=k [Content-Type:[application/x-www-form-urlencoded] " + key + " a=x%26y%3Dz&tags=p&tags=q&meta%5Bk%5D=v"},
		{"raw", `{"body":"aGk="}`, "POST /v1/raw?key=k [Content-Type:[application/octet-stream] " + key + " hi"},
		{"elsewhere", `{"page":1,"size":2}`, "GET /v1/elsewhere?key=k&page=1&size=2 [" + key},
	} {
		if reply, got := p.call("api__"+c[0], c[1]), a.heard(); got != c[2] || !strings.Contains(reply, `"structuredContent":{"n":9007199254740993}`) {
			t.Errorf("%s %s: %s\n got %s\nwant %s", c[0], c[1], reply, got, c[2])
		}
	}
	p.call("api__upload", `{"body":{"file":"aGk=","a\"\r\nb":"c"}}`)
	mustHold(t, a.heard(), "name=\"file\"; filename=\"file\"\r\nContent-Type: application/octet-stream\r\n\r\nhi\r\n", `name="a%22%0D%0Ab"`)
	for _, c := range [][3]string{
		{"getItem", `{"id":".."}`, "would lead elsewhere"}, {"getItem", `{"id":"a/../b"}`, "would lead elsewhere"}, {"getItem", `{"id":"%2e%2E"}`, "would lead elsewhere"},
		{"getItem", `{"id":""}`, "cannot be empty"}, {"getItem", `{"id":"a","X-Trace":["a\r\nHost: b"]}`, "line break"},
		{"getItem", `{"id":"a","X-Key":"mine"}`, "unexpected property"}, {"getItem", `{"id":"a","Host":"mine"}`, "unexpected property"}, {"getItem", `{"id":"a","key":"mine"}`, "unexpected property"},
		{"put_forms", `{"body":{"a":1,"free":{"a":2}}}`, "another field's name"},
		{"queries", `{"free":{"key":"mine"}}`, "another parameter's name"}, {"plant", `{"body":{"name":"a","children":[{"name":"b","height":0}]}}`, "children[0].height"},
	} {
		if mustHold(t, p.call("api__"+c[0], c[1]), c[2], "nothing was sent", `"isError":true`); a.heard() != "" {
			t.Errorf("%s was sent", c[1])
		}
	}
	if tools := p.listedTools("api__"); len(tools) != 8 {
		t.Errorf("the tools are %v", slices.Sorted(maps.Keys(tools)))
	}
	mustHold(t, g.read("log"), `"operation":"GET /dangling"`, `"operation":"POST /mixed"`, `"operation":"POST /misshapen"`, `"operation":"GET /outside"`)
	mustHold(t, p.text("conductor__list_tools", `{"provider":"api","name":"getItem"}`)+p.text("conductor__list_tools", `{"provider":"api","name":"plant"}`), `"readOnlyHint":true`, `"readOnlyHint":false`)
}

func TestAFetchedDescriptionIsCached(t *testing.T) {
	t.Parallel()
	var version atomic.Int32
	calls, specs := newAPI(t, nil), newAPI(t, func(w http.ResponseWriter, _ *http.Request) {
		if version.Load() < 0 {
			_, _ = fmt.Fprint(w, "<html>Down for maintenance")
			return
		}
		_, _ = fmt.Fprintf(w, `{"openapi":"3.1.0","servers":[{"url":"http://127.0.0.1:1"}],"paths":{"/a":{"get":{"operationId":"v%d"}}}}`, version.Load())
	})
	config := func(more string) string {
		return team + "providers: [{name: api, type: openapi, spec_url: '" + specs.URL + "/spec', auth: {type: bearer, token_env: S}, " + more + "}]"
	}
	g := gatewayOf(t, config(""), "S=hunter-two")
	mustHold(t, g.health("key-ada"), "another origin than its own")
	specs.heard()
	g.reload(config("base_url: '" + calls.URL + "'"))
	if mustHold(t, g.as("ada", "older").call("api__v0", "{}")+calls.heard(), "Bearer hunter-two"); specs.heard() != "" {
		t.Error("a fresh description was fetched again")
	}
	g.reload(config("cache_ttl_seconds: 1, base_url: '" + calls.URL + "'"))
	version.Store(1)
	g.eventually("the description is fetched again", func() bool { return g.as("ada", "stateless").listedTools("api__")["v1"] != nil })
	version.Store(-1)
	g.reload(config("cache_ttl_seconds: 0, base_url: '" + calls.URL + "'"))
	mustHold(t, g.as("ada", "older").call("api__v1", "{}"), "9007199254740993")
	mustLack(t, specs.heard(), "hunter-two")
}

func TestEndpointsAndTheirReplies(t *testing.T) {
	t.Parallel()
	outside := newAPI(t, nil)
	a := newAPI(t, func(w http.ResponseWriter, r *http.Request) {
		status, mediaType, body := http.StatusOK, "application/json", "[1]"
		switch path.Base(r.URL.Path) {
		case "busy":
			w.Header().Set("Retry-After", "7")
			status, body = http.StatusTooManyRequests, "slow down, "+r.Header.Get("Authorization")
		case "away":
			w.Header().Set("Location", outside.URL)
			status = http.StatusTemporaryRedirect
		case "moved":
			w.Header().Set("Location", "/reply/list")
			status = http.StatusFound
		case "huge":
			body = strings.Repeat("x", 1001)
		case "latin":
			mediaType, body = "text/plain; charset=ISO-8859-1", "caf\xe9"
		case "image":
			mediaType, body = "image/png", "\x89PNG"
		case "none":
			status = http.StatusNoContent
		}
		w.Header().Set("Content-Type", mediaType)
		w.WriteHeader(status)
		_, _ = fmt.Fprint(w, body)
	})
	p := gatewayOf(t, team+`providers:
- name: web
  type: http
  base_url: `+a.URL+`
  maxResponseBytes: 1000
  auth: {type: basic, username: me, password_env: S}
  endpoints:
  - {name: get, path: '/reply/{kind}', input: {kind: string, days: int | *3}}
  - {name: post, method: POST, path: '/reply/{kind}', query: [dry], input: {kind: string, 'dry?': bool, 'text?': string}}`, "S=hunter-two").as("ada", "stateless")
	p.call("web__post", `{"kind":"list","dry":true,"text":"a"}`)
	mustHold(t, a.heard(), `POST /reply/list?dry=true [`, `] {"text":"a"}`)
	for kind, want := range map[string]string{
		"list": `"structuredContent":[1]`, "moved": `"structuredContent":[1]`, "busy": `HTTP 429 Too Many Requests; Retry-After: 7\nslow down, Basic [REDACTED]"}],"isError":true`,
		"away": "which the gateway does not follow", "huge": "larger than the limit of 1000 bytes", "latin": "café", "image": `"data":"iVBORw==","mimeType":"image/png","type":"image"`, "none": "HTTP 204 No Content",
	} {
		mustHold(t, p.call("web__get", `{"kind":"`+kind+`"}`)+a.heard(), want, "?days=3")
	}
	if mustHold(t, p.call("web__post", `{"kind":"moved"}`), "HTTP 302", `"isError":true`); outside.heard() != "" {
		t.Error("a redirect was followed to another origin")
	}
}
