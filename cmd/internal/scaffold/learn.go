package scaffold

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/files"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/value"
)

// Learn writes a plan's JSON definition into dir, as a new command beside those of rt, and returns its path.
func Learn(rt *runtime.Runtime, dir, name string, plan []byte) (string, error) {
	if _, err := rt.Command(name); err == nil {
		return "", exit.Usagef("there is a command %s already; choose another name with --name", name)
	}
	if err := compiler.CheckName(name); err != nil {
		return "", exit.Usagef("%w; choose another with --name", err)
	}
	definition, err := value.Parse(plan)
	if err != nil {
		return "", err
	}
	object, _ := definition.(*value.Object)
	text := bytes.NewBufferString(leftToDo(rt, object))
	enc := yaml.NewEncoder(text)
	enc.SetIndent(2)
	file := value.NewObject("commands", value.NewObject(name, definition))
	if err := enc.Encode(yamlOf(file)); err != nil {
		return "", err
	}

	path := filepath.Join(dir, name+".yaml")
	err = files.Create(path, text.Bytes())
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s exists, and is left as it is; choose another name with --name", path)
	}
	return path, err
}

// leftToDo returns the comment that heads a learned definition.
func leftToDo(rt *runtime.Runtime, definition *value.Object) string {
	lines := []string{
		"A model composed this. What is left to do:",
		"- Check that the steps and the result meet the description.",
	}
	if !definition.Has("examples") {
		lines = append(lines, "- Add an example with an input and its right output.")
	}
	lines = append(lines, "- See that some example has a value for each list, and for each field that may be null.")
	var untestable []string
	for _, step := range definition.Object("run").List("steps") {
		step, _ := step.(*value.Object)
		if name := step.Text("command"); !rt.Pure(name) && !slices.Contains(untestable, name) {
			untestable = append(untestable, name)
		}
	}
	if len(untestable) > 0 {
		lines = append(lines,
			"- The rules below read the steps, and check cannot run "+strings.Join(untestable, ", ")+".",
			"  For each output field, add a rule over input and output alone, such as grounded(...) or",
			fmt.Sprintf("  satisfies(%q, ...), or say under unchecked why code cannot check it.", untestable[0]))
	}
	lines = append(lines, "- When `conductor check --strict` passes, raise the trust and remove this comment.")
	return "# " + strings.Join(lines, "\n# ") + "\n"
}

// yamlOf keeps the order of keys and the digits of numbers.
func yamlOf(v value.Value) *yaml.Node {
	switch v := v.(type) {
	case string:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: v}
	case *value.Object:
		n := &yaml.Node{Kind: yaml.MappingNode}
		for key, member := range v.All() {
			n.Content = append(n.Content, yamlOf(key), yamlOf(member))
		}
		return n
	case []value.Value:
		n := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range v {
			n.Content = append(n.Content, yamlOf(item))
		}
		return n
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: string(value.Marshal(v))}
}
