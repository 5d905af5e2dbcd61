package gateway_test

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// toolsOf returns the names of a provider's tools, once a validator that is not Conductor's has taken their schemas.
func toolsOf(t *testing.T, c peer.Client, provider string) []string {
	t.Helper()
	var names []string
	for _, tool := range listedTools(t, c) {
		name, own := strings.CutPrefix(tool.Name, provider+"__")
		if !own {
			continue
		}
		validator := jsonschema.NewCompiler()
		expect.NoError(t, validator.AddResource("tool.json", expect.Decode[any](t, string(tool.InputSchema))))
		_, err := validator.Compile("tool.json")
		expect.NoError(t, err)
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// serveShapes serves, as the provider api, a description with an operation of every shape.
func serveShapes(t *testing.T) (*served, *mock.API) {
	api := network.API(t, nil)
	spec := filepath.Join("..", "..", "testdata", "openapi", "shapes.yaml")
	const auth = "auth: {type: api_key, header: X-Key, value_env: TEST_SECRET}"
	provider := mock.Provider("api", "openapi", "spec_url: "+mock.Quote(spec), "base_url: '"+api.URL+"/v1?key=k'", auth)
	return serve(t, mock.TeamWith(provider)), api
}

func TestOpenAPIRequests(t *testing.T) {
	const key, list, object = "X-Key:[hunter-two]", `["a","b c"]`, `{"R":1,"G":2}`
	const tree = `{"name":"a","note":null,"height":1,"country":"NO","children":[{"name":"b"}]}`
	cases := []struct{ tool, arguments, target, headers, body string }{
		{
			tool:      "getItem",
			arguments: `{"id":"a/b?c#d%é","page":2.0,"filter_name":"x&key=y","X-Trace":["a","b"],"theme":"a; b=c"}`,
			target:    "GET /v1/items/a%2Fb%3Fc%23d%25%C3%A9?key=k&page=2&filter%5Bname%5D=x%26key%3Dy",
			headers:   "Cookie:[theme=a%3B%20b%3Dc] " + key + " X-Trace:[a,b]",
		}, {
			tool:      "getItem",
			arguments: `{"id":"7","page":null,"query_id":9007199254740993}`,
			target:    "GET /v1/items/7?key=k&id=9007199254740993",
			headers:   key,
		}, {
			tool:      "paths",
			arguments: `{"simple":` + object + `,"label":` + list + `,"matrix":` + list + `}`,
			target:    "GET /v1/styles/R=1,G=2/.a.b%20c/;matrix=a;matrix=b%20c?key=k",
			headers:   key,
		}, {
			tool: "queries",
			arguments: `{"form":` + list + `,"commas":` + object + `,"spaces":` + list + `,"pipes":` + list +
				`,"deep":{"a":{"b":[1]}},"free":` + object + `,"json":[1]}`,
			target: "GET /v1/styles?key=k&form=a&form=b%20c&commas=R,1,G,2&spaces=a%20b%20c&pipes=a%7Cb%20c" +
				"&deep%5Ba%5D%5Bb%5D%5B0%5D=1&R=1&G=2&json=%5B1%5D",
			headers: key,
		}, {
			tool:      "plant",
			arguments: `{"body":` + tree + "}",
			target:    "POST /v1/trees?key=k",
			headers:   "Content-Type:[application/json] " + key,
			body:      tree,
		}, {
			tool:      "put_forms",
			arguments: `{"body":{"a":"x&y=z","tags":["p","q"],"meta":{"k":"v"}}}`,
			target:    "PUT /v1/forms?key=k",
			headers:   "Content-Type:[application/x-www-form-urlencoded] " + key,
			body:      "a=x%26y%3Dz&tags=p&tags=q&meta%5Bk%5D=v",
		}, {
			tool:      "raw",
			arguments: `{"body":"aGk="}`,
			target:    "POST /v1/raw?key=k",
			headers:   "Content-Type:[application/octet-stream] " + key,
			body:      "hi",
		}, {
			tool:      "elsewhere",
			arguments: `{"page":1,"size":2}`,
			target:    "GET /v1/elsewhere?key=k&page=1&size=2",
			headers:   key,
		},
	}
	onFakeClock(t, func(t *testing.T) {
		g, api := serveShapes(t)
		ada := g.Stateless("ada")
		for _, c := range cases {
			ada.Call("api__"+c.tool, c.arguments).Has(`"structuredContent":{"n":9007199254740993}`)
			want := strings.TrimSpace(c.target + " [" + c.headers + "] " + c.body)
			expect.Equal(t, "the request of "+c.tool, expect.One(t, api.Heard()), want)
		}
		ada.Call("api__upload", `{"body":{"file":"aGk=","a\"\r\nb":"c"}}`)
		const file = "name=\"file\"; filename=\"file\"\r\nContent-Type: application/octet-stream\r\n\r\nhi\r\n"
		expect.Has(t, expect.One(t, api.Heard()), file, `name="a%22%0D%0Ab"`)
	})
}

func TestOpenAPIArgumentsThatAreNotSent(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g, api := serveShapes(t)
		for _, c := range []struct{ tool, arguments, reason string }{
			{"getItem", `{"id":".."}`, "would lead elsewhere"},
			{"getItem", `{"id":"a/../b"}`, "would lead elsewhere"},
			{"getItem", `{"id":"%2e%2E"}`, "would lead elsewhere"},
			{"getItem", `{"id":""}`, "cannot be empty"},
			{"getItem", `{"id":"a","X-Trace":["a\r\nHost: b"]}`, "line break"},
			{"getItem", `{"id":"a","X-Key":"mine"}`, "unexpected property"},
			{"getItem", `{"id":"a","Host":"mine"}`, "unexpected property"},
			{"getItem", `{"id":"a","key":"mine"}`, "unexpected property"},
			{"put_forms", `{"body":{"a":1,"free":{"a":2}}}`, "another field's name"},
			{"queries", `{"free":{"key":"mine"}}`, "another parameter's name"},
			{"plant", `{"body":{"name":"a","children":[{"name":"b","height":0}]}}`, "children[0].height"},
		} {
			g.Stateless("ada").Call("api__"+c.tool, c.arguments).Fails(c.reason, "nothing was sent")
			api.ExpectNothing(t)
		}
	})
}

func TestOpenAPITools(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g, _ := serveShapes(t)
		ada := g.Stateless("ada")
		const tools = "[elsewhere getItem paths plant put_forms queries raw upload]"
		expect.Equal(t, "the tools", fmt.Sprint(toolsOf(t, ada, "api")), tools)
		for _, unusable := range []string{"GET /dangling", "POST /mixed", "POST /misshapen", "GET /outside"} {
			g.logLine(`"operation":"` + unusable + `"`)
		}
		ada.Call("conductor__list_tools", `{"provider":"api","name":"getItem"}`).Says(`"readOnlyHint":true`)
		ada.Call("conductor__list_tools", `{"provider":"api","name":"plant"}`).Says(`"readOnlyHint":false`)
	})
}

// dateCache gives the one cached description the fake clock's time, in place of the file system's.
func (g *served) dateCache() {
	files, _ := filepath.Glob(filepath.Join(g.home, "specs", "*"))
	expect.NoError(g.T, os.Chtimes(expect.One(g.T, files), time.Time{}, time.Now()))
}

func TestAFetchedDescriptionIsCached(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		api := network.API(t, nil)
		var page atomic.Value
		describe := func(operation string) {
			const format = `{"openapi":"3.1.0","servers":[{"url":%q}],"paths":{"/a":{"get":{"operationId":%q}}}}`
			page.Store(fmt.Sprintf(format, api.URL, operation))
		}
		specs := network.API(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, page.Load()) })
		config := func(more ...string) string {
			more = append(more, "spec_url: "+specs.URL+"/spec", "auth: {type: bearer, token_env: TEST_SECRET}")
			return mock.TeamWith(mock.Provider("api", "openapi", more...))
		}
		describe("v0")
		g := serve(t, config())
		g.Health("key-ada").Has("another origin than its own")
		specs.Heard()

		g.dateCache()
		g.reload(config("base_url: " + api.URL))
		ada := g.Older("ada")
		ada.Call("api__v0", "{}").Succeeds()
		expect.Has(t, expect.One(t, api.Heard()), "Bearer hunter-two")
		specs.ExpectNothing(t)

		g.reload(config("base_url: "+api.URL, "cache_ttl_seconds: 60"))
		describe("v1")
		time.Sleep(61 * time.Second)
		expect.Equal(t, "the tools", fmt.Sprint(toolsOf(t, ada, "api")), "[v1]")
		expect.Lacks(t, expect.One(t, specs.Heard()), "hunter-two")

		g.dateCache()
		page.Store("<html>Down for maintenance")
		g.reload(config("base_url: "+api.URL, "cache_ttl_seconds: 0"))
		ada.Call("api__v1", "{}").Says("9007199254740993")
		expect.Lacks(t, expect.One(t, specs.Heard()), "hunter-two")
	})
}

// variedAPI gives the kind of reply that the last part of the path names.
func variedAPI(outside string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply := func(status int, mediaType, body string) {
			w.Header().Set("Content-Type", mediaType)
			w.WriteHeader(status)
			_, _ = fmt.Fprint(w, body)
		}
		switch path.Base(r.URL.Path) {
		case "busy":
			w.Header().Set("Retry-After", "7")
			reply(http.StatusTooManyRequests, "application/json", "slow down, "+r.Header.Get("Authorization"))
		case "away":
			http.Redirect(w, r, outside, http.StatusTemporaryRedirect)
		case "moved":
			http.Redirect(w, r, "/reply/list", http.StatusFound)
		case "huge":
			reply(http.StatusOK, "application/json", strings.Repeat("x", 1001))
		case "latin":
			reply(http.StatusOK, "text/plain; charset=ISO-8859-1", "caf\xe9")
		case "image":
			reply(http.StatusOK, "image/png", "\x89PNG")
		case "none":
			w.WriteHeader(http.StatusNoContent)
		default:
			reply(http.StatusOK, "application/json", "[1]")
		}
	}
}

func TestEndpointsAndTheirReplies(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		outside := network.API(t, nil)
		api := network.API(t, variedAPI(outside.URL))
		ada := serve(t, mock.Team+`providers:
- name: web
  type: http
  base_url: `+api.URL+`
  maxResponseBytes: 1000
  auth: {type: basic, username: me, password_env: TEST_SECRET}
  endpoints:
  - {name: get, path: '/reply/{kind}', input: {kind: string, days: int | *3}}
  - name: post
    method: POST
    path: /reply/{kind}
    query: [dry]
    input: {kind: string, 'dry?': bool, 'text?': string}`).Stateless("ada")
		ada.Call("web__post", `{"kind":"list","dry":true,"text":"a"}`)
		expect.Has(t, expect.One(t, api.Heard()), `POST /reply/list?dry=true [`, `] {"text":"a"}`)
		for kind, want := range map[string]string{
			"list":  `"structuredContent":[1]`,
			"moved": `"structuredContent":[1]`,
			"busy":  `HTTP 429 Too Many Requests; Retry-After: 7\nslow down, Basic [REDACTED]"}],"isError":true`,
			"away":  "which the gateway does not follow",
			"huge":  "larger than the limit of 1000 bytes",
			"latin": "café",
			"image": `"data":"iVBORw==","mimeType":"image/png","type":"image"`,
			"none":  "HTTP 204 No Content",
		} {
			ada.Call("web__get", `{"kind":"`+kind+`"}`).Has(want)
			expect.Has(t, api.Heard()[0], "GET /reply/"+kind+"?days=3")
		}
		ada.Call("web__post", `{"kind":"moved"}`).Fails("HTTP 302")
		outside.ExpectNothing(t)
	})
}
