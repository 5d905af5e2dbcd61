package workspace

import (
	"encoding/json"
	"strings"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/runtime/model"
)

// ChooseModel has each body ask that model, unless the name is "".
func (w *Workspace) ChooseModel(name string) error {
	if strings.HasPrefix(name, "-") || strings.ContainsAny(name, " \n\t") {
		return exit.Usagef("--model is %q; give a model's name, such as sonnet or haiku", name)
	}
	w.Model = name
	return nil
}

// ChoosesChecker reports whether the loaded config has a checker of the user's choice.
func (w *Workspace) ChoosesChecker() bool { return w.config.Load().Model.ChoosesChecker() }

// Preview returns a request as the back end of the loaded config would send it.
func (w *Workspace) Preview(request model.Request) (json.RawMessage, error) {
	o, err := w.config.Load().Options(w.Model)
	if err != nil {
		return nil, err
	}
	return o.Model.(model.Previewer).Preview(request), nil // each back end of a config is one
}
