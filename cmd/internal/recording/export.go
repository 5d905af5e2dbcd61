package recording

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/api"
	"github.com/conductor/conductor/runtime/value"
)

// batchRequest is a line of a batch's input.
type batchRequest struct {
	ID     string          `json:"custom_id"`
	Method string          `json:"method"`
	URL    string          `json:"url"`
	Body   json.RawMessage `json:"body"`
}

// export is the file of missing requests, with each one once.
type export struct {
	mu          sync.Mutex
	file        *os.File
	ids, models map[string]bool
	// emptied is set once the earlier export is gone.
	emptied bool
}

// openExport leaves an earlier export as it is for now. An empty one says that nothing is missing, which a run that
// fails before its first request cannot know.
func openExport(path string) (*export, error) {
	if path == "-" {
		return nil, exit.Usagef("--export needs a file, since the results go to standard output")
	}
	if holdsOtherData(path) {
		return nil, exit.Usagef("%s is not an earlier export, and is left as it is; give --export another name", path)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, exit.Usagef("cannot write the export: %w", err)
	}
	return &export{file: file, ids: map[string]bool{}, models: map[string]bool{}}, nil
}

// holdsOtherData keeps a slip of the hand from costing the inputs, or replies that were paid for.
func holdsOtherData(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer func() { _ = file.Close() }()
	var first batchRequest
	err = json.NewDecoder(bufio.NewReader(file)).Decode(&first)
	return err != nil || !isID(first.ID) || first.URL == ""
}

// start empties the file, unless that is done.
func (x *export) start() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.emptied {
		return nil
	}
	x.emptied = true
	if info, err := x.file.Stat(); err != nil || info.Size() == 0 { // as a pipe's is
		return err
	}
	return x.file.Truncate(0)
}

func (x *export) isUnused() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return !x.emptied
}

// isAnswered reports whether each request of the earlier export has been recorded since.
func (x *export) isAnswered(dir string) bool {
	if info, err := x.file.Stat(); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(x.file.Name())
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	for lines := json.NewDecoder(bufio.NewReader(file)); lines.More(); {
		var request batchRequest
		if err := lines.Decode(&request); err != nil || !isID(request.ID) {
			return false
		}
		if _, err := readAnswered(dir, request.ID); err != nil {
			return false
		}
	}
	return true
}

func (x *export) add(dir string, e exchange, request model.Request, configured model.Backend) error {
	id := e.id()
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.ids[id] {
		return nil
	}
	if _, err := read(pendingIn(dir), id); err != nil {
		_ = os.Remove(pathOf(pendingIn(dir), id)) // a damaged one is made again
		if err := create(pendingIn(dir), e); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	body, name := api.BatchBody(configured, request)
	line := value.Encode(batchRequest{ID: id, Method: "POST", URL: "/v1/chat/completions", Body: body})
	if _, err := x.file.Write(append(line, '\n')); err != nil {
		return err
	}
	x.ids[id], x.models[name] = true, true
	return nil
}

func (x *export) close(dir string) {
	if x.isUnused() && x.isAnswered(dir) {
		if err := x.start(); err != nil {
			console.Warnf("the earlier export cannot be emptied: %v", err)
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if err := x.file.Close(); err != nil {
		console.Warnf("the export may be incomplete: %v", err)
	}
	if len(x.ids) == 0 {
		return
	}
	fmt.Fprintf(os.Stderr, "exported %s to %s; record the replies with `conductor recordings import %s FILE`\n",
		console.Count(len(x.ids), "request"), x.file.Name(), dir)
	if len(x.models) > 1 {
		names := strings.Join(slices.Sorted(maps.Keys(x.models)), ", ")
		console.Warnf("the requests are for %s; OpenAI takes one model in a batch, so split the file by body.model", names)
	}
}
