package toolset

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

type host chan string

func (h host) Publish(c provider.Catalog)    { h <- c.Description }
func (host) ResourceUpdated(json.RawMessage) {}

func TestOnlyALoadThatWorksAndDiffersIsPublished(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		loads := []string{"first", "first", "broken", "second"}
		load := func(context.Context) (Set, error) {
			next := loads[0]
			loads = loads[1:]
			if next == "broken" {
				return Set{}, errors.New(next)
			}
			return Set{Description: next}, nil
		}
		p := New(kind.Env{Log: slog.New(slog.DiscardHandler), ListTimeout: time.Second}, time.Hour, load)
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Hour+time.Minute)
		defer cancel()
		published := make(host, len(loads))
		if err := p.Run(ctx, published); err != nil {
			t.Fatal(err)
		}
		close(published)
		var got []string
		for description := range published {
			got = append(got, description)
		}
		if !slices.Equal(got, []string{"first", "second"}) {
			t.Errorf("it published %q", got)
		}
	})
}

func TestArgumentsThatDoNotFitAreNotSent(t *testing.T) {
	tool := Tool{
		Name:  "t",
		Input: Closed(value.NewObject("n", value.NewObject("type", "integer")), nil),
		Run:   func(_ context.Context, given *value.Object) (json.RawMessage, error) { return given.JSON(), nil },
	}
	s := &server{env: kind.Env{ListTimeout: time.Minute}}
	s.load = func(context.Context) (Set, error) { return Set{Tools: []Tool{tool}}, nil }
	if _, err := s.refresh(t.Context()); err != nil {
		t.Fatal(err)
	}
	_, err := s.Call(t.Context(), &provider.Request{Name: "t", Arguments: []byte(`{"n": "one"}`)})
	if !errors.As(err, new(provider.Unsent)) {
		t.Errorf("a string gave %v", err)
	}
	result, err := s.Call(t.Context(), &provider.Request{Name: "t", Arguments: []byte(`{"n": null}`)})
	if err != nil || string(result) != "{}" {
		t.Errorf("a null gave %s, %v", result, err)
	}
}
