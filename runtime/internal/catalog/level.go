package catalog

import (
	"encoding/json"
	"errors"
)

// Level says who must agree to a call.
type Level int

// The levels, from the laxest.
const (
	NoApproval Level = iota
	// Caller is the person behind the call, or anyone who may decide for Admin.
	Caller
	// Admin is an admin other than the caller, or someone at the gateway's terminal.
	Admin
)

// UnmarshalJSON takes false, true or "admin".
func (l *Level) UnmarshalJSON(data []byte) error {
	switch string(data) {
	case "false":
		*l = NoApproval
	case "true":
		*l = Caller
	case `"admin"`:
		*l = Admin
	default:
		return errors.New("an approval's level is true, false or admin")
	}
	return nil
}

// Approve gives levels to patterns of tools.
type Approve map[string]Level

// UnmarshalJSON also takes one level for all tools, and a list of patterns.
func (a *Approve) UnmarshalJSON(data []byte) error {
	*a = Approve{}
	var forAll Level
	if err := json.Unmarshal(data, &forAll); err == nil {
		(*a)["*"] = forAll
		return nil
	}
	var patterns []string
	if err := json.Unmarshal(data, &patterns); err == nil {
		for _, pattern := range patterns {
			(*a)[pattern] = Caller
		}
		return nil
	}
	return json.Unmarshal(data, (*map[string]Level)(a))
}

// Level returns the strictest that a pattern gives the tool.
func (s *Settings) Level(tool string) (strictest Level) {
	for pattern, level := range s.Approve {
		if level > strictest && MatchesTool(pattern, s.Name, tool) {
			strictest = level
		}
	}
	return strictest
}
