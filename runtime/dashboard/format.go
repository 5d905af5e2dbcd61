package dashboard

import (
	"cmp"
	"fmt"
	"html/template"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/supervision"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// functions are those that the templates call.
func (s *server) functions() template.FuncMap {
	return template.FuncMap{
		"to":      s.address,
		"hosted":  func() bool { return s.Base != "" },
		"tone":    func(word any) string { return cmp.Or(tones[fmt.Sprint(word)], "plain") },
		"stamp":   func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"took":    took,
		"cut":     cut,
		"legible": func(data string) string { return text.Legible([]byte(data)) },
		"visible": value.Visible,
		"schema":  func(s *schema.Schema) string { return text.Legible(value.Marshal(s.Doc())) },
		"percent": percent,
		"dollars": dollars,
		"within":  func(r *supervision.Run, v any) within { return within{r, v} },
	}
}

func (s *server) address(parts ...string) string {
	for i := range parts {
		parts[i] = url.PathEscape(parts[i])
	}
	return s.Base + "/" + strings.Join(parts, "/")
}

func percent(rate float64) string { return decimal(math.Round(rate*1000)/10) + "%" }

func dollars(usd *float64) string {
	if usd == nil {
		return "unknown"
	}
	return "$" + decimal(math.Round(*usd*1e5)/1e5)
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// within hands a part of a run to a template that links to its agents.
type within struct {
	Run *supervision.Run
	It  any
}

// tones has the class of style for each word on a badge.
var tones = map[string]string{
	"verified": "good", "success": "good", "up": "good", "approved": "good", "used": "good",
	"running": "busy", "waiting": "busy", "starting": "busy",
	"asserted": "note", "changed": "note", "effectful": "note",
	"unverified": "warn", "blocked": "warn", "pending": "warn",
	"unknown": "warn", "denied": "warn", "reconnecting": "warn",
	"refuted": "bad", "failed": "bad", "died": "bad", "killed": "bad", "lost": "bad", "error": "bad",
}

func cut(most int, t string) string {
	if short := text.Cut(t, most); len(short) < len(t) {
		return short + "…"
	}
	return t
}

func took(d time.Duration) string {
	switch {
	case d < time.Second:
		return decimal(math.Round(d.Seconds()*1e4)/10) + " ms"
	case d < time.Minute:
		return fmt.Sprintf("%.0f s", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", int(d.Minutes()), int(d.Seconds())%60)
	}
	return fmt.Sprintf("%d h %d min", int(d.Hours()), int(d.Minutes())%60)
}
