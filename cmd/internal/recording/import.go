package recording

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"strings"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/api"
	"github.com/conductor/conductor/runtime/value"
)

// Imported counts the lines of a file of replies.
type Imported struct{ Added, Known, Failed int }

// batchReply is a line of a batch's output.
type batchReply struct {
	ID       string `json:"custom_id"`
	URL      string `json:"url"`
	Response *struct {
		Status int             `json:"status_code"`
		Body   json.RawMessage `json:"body"`
	} `json:"response"`
	Error json.RawMessage `json:"error"`
}

// Import records the replies in a file. A line that has none is named in the log, and the others go on.
func Import(ctx context.Context, dir, path string, log io.Writer) (done Imported, err error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return done, exit.Usagef("%s is not a folder; name the one that --replay had when the requests were exported", dir)
	}
	file, err := input.Open(path)
	if err != nil {
		return done, err
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewReader(file)
	for number, last := 1, false; !last && ctx.Err() == nil; number++ {
		line, err := lines.ReadBytes('\n')
		if last = errors.Is(err, io.EOF); err != nil && !last {
			return done, input.Unreadable(path, err)
		}
		if err := input.CheckText(path, line); err != nil {
			return done, err
		}
		if line = bytes.TrimSpace(document.TrimMark(line)); len(line) == 0 {
			continue
		}
		switch err := importLine(dir, line); {
		case err == nil:
			done.Added++
		case errors.Is(err, fs.ErrExist):
			done.Known++
		default:
			done.Failed++
			_, _ = fmt.Fprintf(log, "%s:%d: %s\n", path, number, console.OneLine(value.Inert(err.Error())))
		}
	}
	_ = os.Remove(pendingIn(dir)) // if nothing waits any more
	return done, ctx.Err()
}

// importLine returns fs.ErrExist if the request has its answer already.
func importLine(dir string, line []byte) error {
	r, err := parseReply(line)
	if err != nil {
		return err
	}
	if _, err := readAnswered(dir, r.ID); err == nil {
		return fs.ErrExist
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	e, err := read(pendingIn(dir), r.ID)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no request %s was exported from %s; check the folder, or export again", r.ID, dir)
	}
	if err != nil {
		return err
	}
	given, err := r.answer(e.Request.request())
	failure, known := errors.AsType[*model.Error](err)
	if err != nil && (!known || failure.Fault != model.BadAnswer && failure.Fault != model.BadRequest) {
		return err
	}
	e.Reply = newReply(given, failure)
	if err := create(dir, e); err != nil {
		return err
	}
	_ = os.Remove(pathOf(pendingIn(dir), r.ID)) // it does no harm if it stays
	return nil
}

func parseReply(line []byte) (r batchReply, err error) {
	const shape = "each line must be one JSON object with custom_id and response, as in OpenAI's batch output"
	if _, err := value.Parse(line); err != nil {
		return r, fmt.Errorf("%w; %s", err, shape)
	}
	switch {
	case json.Unmarshal(line, &r) != nil || r.ID == "":
		return r, errors.New(shape)
	case r.URL != "" && r.Response == nil:
		return r, errors.New("this is a request; import the file of replies that the batch gave")
	case !isID(r.ID): // it becomes part of a path
		return r, fmt.Errorf("the custom_id %s is not one that --export writes", value.Brief(r.ID))
	}
	return r, nil
}

func isID(text string) bool { return len(text) == 24 && strings.Trim(text, "0123456789abcdef") == "" }

func (r batchReply) answer(request model.Request) (model.Reply, error) {
	const longest = 300
	switch {
	case len(r.Error) > 0 && string(r.Error) != "null":
		return model.Reply{}, fmt.Errorf("the request failed: %s", console.Shorten(string(r.Error), longest))
	case r.Response == nil:
		return model.Reply{}, errors.New("it has no response")
	case r.Response.Status != http.StatusOK && r.Response.Status != 0:
		said := console.Shorten(string(r.Response.Body), longest)
		return model.Reply{}, fmt.Errorf("the request failed with status %d: %s", r.Response.Status, said)
	}
	return api.BatchReply(r.Response.Body, request)
}
