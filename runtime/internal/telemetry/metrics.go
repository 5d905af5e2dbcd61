// Package telemetry is the gateway's Prometheus metrics and OpenTelemetry spans. Start at NewMetrics and NewTracer.
package telemetry

import (
	"net/http"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/conductor/conductor/runtime/ledger"
)

// Metrics counts calls, and serves the counts.
type Metrics struct {
	http.Handler
	counts    *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

// Gauges is what is read anew at each scrape.
type Gauges struct {
	Sessions func() int
	// Connected says of each provider whether it is up.
	Connected func() map[string]bool
}

// NewMetrics returns metrics that start at nothing.
func NewMetrics(g Gauges) *Metrics {
	counts := prometheus.CounterOpts{Name: "conductor_calls_total", Help: "Calls and refusals."}
	durations := prometheus.HistogramOpts{
		Name: "conductor_call_duration_seconds", Help: "How long calls took.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
	}
	m := &Metrics{
		counts:    prometheus.NewCounterVec(counts, []string{"provider", "tool", "status"}),
		durations: prometheus.NewHistogramVec(durations, []string{"provider"}),
	}
	all := prometheus.NewRegistry()
	all.MustRegister(m.counts, m.durations, g,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m.Handler = promhttp.HandlerFor(all, promhttp.HandlerOpts{})
	return m
}

// Count takes a call that has ended.
func (m *Metrics) Count(c ledger.Call) {
	// A refused name or a URI is the caller's to choose, and would make series without end.
	if c.Status == ledger.Denied || c.Method != string(mcp.MethodToolsCall) {
		c.Tool = ""
	}
	m.counts.WithLabelValues(c.Provider, strings.ToValidUTF8(c.Tool, ""), string(c.Status)).Inc()
	if c.Status != ledger.Denied {
		m.durations.WithLabelValues(c.Provider).Observe(c.Duration.Seconds())
	}
}

// Describe implements prometheus.Collector.
func (Gauges) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (g Gauges) Collect(out chan<- prometheus.Metric) {
	sessions := prometheus.NewDesc("conductor_sessions", "Open sessions.", nil, nil)
	out <- prometheus.MustNewConstMetric(sessions, prometheus.GaugeValue, float64(g.Sessions()))

	up := prometheus.NewDesc("conductor_provider_up", "Whether a provider is connected.", []string{"provider"}, nil)
	for name, connected := range g.Connected() {
		level := 0.0
		if connected {
			level = 1
		}
		out <- prometheus.MustNewConstMetric(up, prometheus.GaugeValue, level, name)
	}
}
