package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

type object = map[string]any

// job is a call with the output that it must give.
type job struct {
	tool        string
	input, want object
}

// repeated returns pieces of each format, with # numbered from the seed on, until those of the first have some size.
func repeated(seed, size int, formats ...string) [][]string {
	pieces := make([][]string, len(formats))
	for n := seed; size > 0; n++ {
		for i, format := range formats {
			pieces[i] = append(pieces[i], strings.ReplaceAll(format, "#", fmt.Sprint(n)))
		}
		size -= len(pieces[0][n-seed])
	}
	return pieces
}

func joined(pieces []string) string { return strings.Join(pieces, "") }

const prose = "The quick brown fox number # jumps over the lazy dog, and then it rests. "

// workloads gives each pure command an input of about some size, which differs for each seed.
var workloads = map[string]func(seed, size int) (input, want object){
	"slugify": func(seed, size int) (object, object) {
		p := repeated(seed, size, prose, "the-quick-brown-fox-number-#-jumps-over-the-lazy-dog-and-then-it-rests")
		return object{"text": joined(p[0])}, object{"slug": strings.Join(p[1], "-")}
	},
	"to_snake_case": func(seed, size int) (object, object) {
		p := repeated(seed, size, "parseRequest from client # and sendReply. ", "parse_request_from_client_#_and_send_reply")
		return object{"text": joined(p[0])}, object{"snake": strings.Join(p[1], "_")}
	},
	"word_count": func(seed, size int) (object, object) {
		text := joined(repeated(seed, size, prose)[0])
		return object{"text": text}, object{"words": len(strings.Fields(text)), "chars": len(text)}
	},
	"truncate": func(seed, size int) (object, object) {
		text := joined(repeated(seed, size, prose)[0])
		keep := strings.LastIndex(text[:len(text)/2+10], "fox") + len("fox")
		return object{"text": text, "max": keep + 1}, object{"text": text[:keep] + "…"}
	},
	"dedupe_lines": func(seed, size int) (object, object) {
		const line = "request # was served from the cache"
		p := repeated(seed, size, line+"\n"+line, line)
		return object{"text": strings.Join(p[0], "\n")}, object{"lines": p[1]}
	},
	"extract_urls": func(seed, size int) (object, object) {
		p := repeated(seed, size, prose+"See https://example.com/pages/# for more. ", "https://example.com/pages/#")
		return object{"text": joined(p[0])}, object{"urls": p[1]}
	},
	"extract_emails": func(seed, size int) (object, object) {
		p := repeated(seed, size, prose+"Write to user#@example.com for more. ", "user#@example.com")
		return object{"text": joined(p[0])}, object{"emails": p[1]}
	},
	"template_fill": func(seed, size int) (object, object) {
		p := repeated(seed, size, prose+"Dear {{name}}, thanks. ", prose+"Dear reader, thanks. ")
		return object{"template": joined(p[0]), "data": object{"name": "reader"}}, object{"result": joined(p[1])}
	},
	"base64_encode": func(seed, size int) (object, object) {
		text := joined(repeated(seed, size, prose)[0])
		return object{"text": text}, object{"encoded": base64.StdEncoding.EncodeToString([]byte(text))}
	},
	"base64_decode": func(seed, size int) (object, object) {
		text := joined(repeated(seed, size*3/4+1, prose)[0])
		return object{"encoded": base64.StdEncoding.EncodeToString([]byte(text))}, object{"text": text}
	},
	"json_minify": func(seed, size int) (object, object) {
		p := repeated(seed, size,
			`{ "id": #, "name": "an item", "tags": [ "a", "b" ], "open": true }`,
			`{"id":#,"name":"an item","tags":["a","b"],"open":true}`)
		spaced := "[ " + strings.Join(p[0], ", ") + " ]"
		return object{"json": spaced}, object{"minified": "[" + strings.Join(p[1], ",") + "]"}
	},
	// A phone number can be long only by its spacing.
	"normalize_phone": func(seed, size int) (object, object) {
		digits := fmt.Sprintf("%07d", seed%10_000_000)
		phone := "+1 (202) " + digits[:3] + "-" + digits[3:] + strings.Repeat(" ", max(0, size-100))
		return object{"phone": phone}, object{"normalized": "+1202" + digits}
	},
}

func newJob(tool string, seed, size int) job {
	input, want := workloads[tool](seed+1, size)
	return job{tool, input, want}
}

func (j job) request(id int) []byte {
	return request(id, "tools/call", object{"name": j.tool, "arguments": j.input})
}

// check returns why the text of a result is not the right one, or nil.
func (j job) check(text string) error {
	var got struct {
		OK     bool
		Output object
	}
	var want object
	wanted, _ := json.Marshal(j.want) // plain data
	errGot := json.Unmarshal([]byte(text), &got)
	errWant := json.Unmarshal(wanted, &want)
	if errGot != nil || errWant != nil || !got.OK || !reflect.DeepEqual(got.Output, want) {
		return fmt.Errorf("%s gave %.200s, and not %.200s", j.tool, text, wanted)
	}
	return nil
}
