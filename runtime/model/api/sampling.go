package api

import (
	"encoding/json"
	"strconv"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// unsent says which sampling settings a server has refused. No list could say which of its models take which, so each
// is sent until it is refused.
type unsent struct{ temperature, seed, effort bool }

// sampling returns the settings that are still to be sent.
func (q question) sampling() registry.Sampling {
	s := q.wanted
	if q.unsent.temperature {
		s.Temperature = nil
	}
	if q.unsent.seed {
		s.Seed = nil
	}
	if q.unsent.effort {
		s.Effort = ""
	}
	return s
}

// dropRefusedSetting reports whether the server has refused a sampling setting, which is then left out.
func (q *question) dropRefusedSetting(refusal *statusError) bool {
	sent := q.sampling()
	switch {
	case !refusal.invalid():
		return false
	case sent.Temperature != nil && refusal.mentions("temperature"):
		q.unsent.temperature = true
	case sent.Seed != nil && refusal.mentions("seed"):
		q.unsent.seed = true
	case sent.Effort != "" && refusal.mentions("effort", "thinking"): // Ollama: the model does not support thinking
		q.unsent.effort = true
	default:
		return false
	}
	return true
}

func setTemperature(body *value.Object, s registry.Sampling) {
	if s.Temperature != nil {
		body.Set("temperature", json.Number(strconv.FormatFloat(*s.Temperature, 'f', -1, 64)))
	}
}
