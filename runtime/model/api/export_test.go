package api

import (
	"net/http"

	"github.com/conductor/conductor/runtime/model"
)

// WithTransport makes a back end send its requests through transport.
func WithTransport(b model.Backend, transport http.RoundTripper) model.Backend {
	b.(*backend).client.Transport = transport
	return b
}
