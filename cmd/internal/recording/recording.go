// Package recording stores a model's answers in a folder, and gives them again. Start at Folder.Wrap, in this file.
//
//	exchange.go  what a file holds, and the name that follows from it
//	store.go     reads and writes those files
//	nearest.go   says how a missing request differs from a recorded one
//	export.go    writes missing requests in OpenAI's batch format
//	import.go    records the replies to them
package recording

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/runtime/model"
)

// Options says where the recordings are, and what is done about a missing one.
type Options struct {
	Dir string
	// Replay asks no model.
	Replay bool
	// Export is the file that gets the missing requests of a replay, or "".
	Export string
	// Shared is set if the callers are several people, who must not be shown each other's prompts.
	Shared bool
}

// Folder is a folder of recordings. It is safe for concurrent use, also by several processes.
type Folder struct {
	Options
	absolute string
	index    index
	export   *export
}

// Open reads no recording yet. A folder that does not exist has none.
func Open(o Options) (_ *Folder, err error) {
	if info, err := os.Stat(o.Dir); err == nil && !info.IsDir() {
		return nil, exit.Usagef("%s is a file; recordings need a folder", o.Dir)
	}
	f := &Folder{Options: o}
	f.absolute, err = filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	if o.Export != "" {
		f.export, err = openExport(o.Export)
	}
	return f, err
}

// Close ends the export, if there is one, and says what it holds.
func (f *Folder) Close() {
	if f.export != nil {
		f.export.close(f.Dir)
	}
}

// Wrap returns a back end that answers from the folder. Unless it replays, it asks live for the rest, and records that.
func (f *Folder) Wrap(live model.Backend) model.Backend { return backend{f, live} }

type backend struct {
	*Folder
	live model.Backend
}

// Complete implements model.Backend.
func (b backend) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	if ctx.Err() != nil {
		return model.Reply{CostUSD: new(0.0)}, ctx.Err()
	}
	if b.export != nil {
		if err := b.export.start(); err != nil {
			return unrecorded(fmt.Errorf("cannot write the export: %w", err))
		}
	}
	e := newExchange(request, model.Occasion(ctx))
	found, err := readAnswered(b.Dir, e.id())
	switch {
	case err == nil:
		reply, err := found.Reply.replay()
		if !b.Shared {
			reply.Recording = pathOf(b.Dir, e.id())
		}
		if request.NeedsCost && reply.CostUSD == nil { // the budget is safe, as nothing is paid
			reply.CostUSD = new(0.0)
		}
		return reply, err
	case !errors.Is(err, fs.ErrNotExist):
		return unrecorded(err)
	case b.Replay:
		return unrecorded(b.missing(e, request))
	}
	return b.record(ctx, request, e)
}

// record leaves an outage unrecorded, so that the next run asks again.
func (b backend) record(ctx context.Context, request model.Request, e exchange) (model.Reply, error) {
	if err := checkWritable(b.Dir); err != nil { // before anything is paid
		return unrecorded(err)
	}
	paid, err := b.live.Complete(ctx, request)
	failure, known := errors.AsType[*model.Error](err)
	// A replay has to meet the same limit, or it would not ask for the same parts.
	divides := known && failure.TooLarge && request.Divisible
	if err != nil && !divides && (!known || failure.Fault != model.BadAnswer) {
		return paid, err
	}
	e.Reply = newReply(paid, failure)
	err = create(b.Dir, e)
	if errors.Is(err, fs.ErrExist) { // another call was first, and only its answer will be replayed
		e, err = readAnswered(b.Dir, e.id())
	}
	if err != nil {
		return paid, &model.Error{Fault: model.NotRecorded, Message: err.Error()}
	}
	reply, err := e.Reply.replay()
	reply.CostUSD, reply.Tokens = paid.CostUSD, paid.Tokens
	return reply, err
}

// missing exports a request if that was asked for, and returns what to tell of it.
func (b backend) missing(e exchange, request model.Request) error {
	lead := "this request is not recorded in " + b.Dir
	switch {
	case b.export != nil:
		if err := b.export.add(b.Dir, e, request, b.live); err != nil {
			return fmt.Errorf("%s, and could not be exported: %w", lead, err)
		}
		return fmt.Errorf("%s; it is exported to %s", lead, b.Export)
	case b.Shared:
		return errors.New("this request is not recorded, and the server asks no model")
	}
	return fmt.Errorf("%s; %s. To record it, run this with --record %s", lead, b.index.compare(b.Dir, e), b.Dir)
}

func unrecorded(err error) (model.Reply, error) {
	return model.Reply{CostUSD: new(0.0)}, &model.Error{Fault: model.NotRecorded, Message: err.Error(), Unsent: true}
}

// Check implements model.Configured.
func (b backend) Check(ctx context.Context, needsCost bool) (string, error) {
	if live, ok := b.live.(model.Configured); ok && !b.Replay {
		return live.Check(ctx, needsCost)
	}
	return "the recordings in " + b.Dir, nil
}

// Preview implements model.Previewer, as each back end of a config does.
func (b backend) Preview(request model.Request) []byte {
	return b.live.(model.Previewer).Preview(request)
}

// Fingerprint implements model.Configured.
func (b backend) Fingerprint() string {
	if live, ok := b.live.(model.Configured); ok && !b.Replay {
		return b.absolute + live.Fingerprint()
	}
	return b.absolute
}
