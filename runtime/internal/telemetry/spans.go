package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/conductor/conductor/runtime/ledger"
)

// Tracer exports a span for each call. A nil one exports nothing, and still passes a client's trace on.
type Tracer struct {
	spans  *sdktrace.TracerProvider
	tracer trace.Tracer
}

// Context is a W3C trace context, as the headers traceparent and tracestate have it.
type Context struct{ Parent, State string }

// NewTracer returns nil without an endpoint.
func NewTracer(ctx context.Context, endpoint, serviceName string, log *slog.Logger) (*Tracer, error) {
	if endpoint == "" {
		return nil, nil
	}
	const path = "/v1/traces"
	base := strings.TrimSuffix(strings.TrimSuffix(endpoint, "/"), path)
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(base+path))
	if err != nil {
		return nil, fmt.Errorf("cannot export traces: %w; check telemetry.otlpEndpoint", err)
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("spans were not exported", "error", err) }))
	service := resource.NewSchemaless(attribute.String("service.name", serviceName))
	spans := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))
	return &Tracer{spans, spans.Tracer("conductor.gateway")}, nil
}

// Start begins a call's span: under that of ctx if it has one, and else under the client's. The function ends it.
func (t *Tracer) Start(ctx context.Context, client Context, c ledger.Call) (context.Context, func(ledger.Status)) {
	if client.Parent != "" && !trace.SpanContextFromContext(ctx).IsValid() {
		carrier := propagation.MapCarrier{"traceparent": client.Parent, "tracestate": client.State}
		ctx = propagation.TraceContext{}.Extract(ctx, carrier)
	}
	if t == nil {
		return ctx, func(ledger.Status) {}
	}
	name, tool := c.Method+" "+c.Provider, ""
	if c.Method == string(mcp.MethodToolsCall) {
		name, tool = "tool.call "+c.Provider+"__"+c.Tool, c.Tool
	}
	ctx, span := t.tracer.Start(ctx, name, trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(
		attribute.String("tool.provider", c.Provider), attribute.String("tool.name", tool),
		attribute.String("user.name", c.User), attribute.String("request.id", c.RequestID),
	))
	return ctx, func(status ledger.Status) {
		if status != ledger.Success {
			span.SetStatus(codes.Error, string(status))
		}
		span.End()
	}
}

// Carry returns the members of _meta that pass the trace of ctx on to an upstream.
func Carry(ctx context.Context) map[string]string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier
}

// Close sends the spans that are left.
func (t *Tracer) Close() {
	if t == nil {
		return
	}
	ctx, done := context.WithTimeout(context.Background(), 2*time.Second)
	defer done()
	_ = t.spans.Shutdown(ctx) // the error handler has logged it
}
