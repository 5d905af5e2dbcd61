package commands

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/goal"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// VerifyName is the tool that checks a caller's own answer.
const VerifyName = "conductor__verify"

const (
	verifyDescription = "Have your own answer checked by a command's rules, with no model call unless a rule " +
		"needs one. Give the input that you would send to the command, and the output that you made. " +
		"If ok is false, mend what verdict.feedback names and try again."
	verifyInput = `{"type": "object", "required": ["command", "input", "output"], "additionalProperties": false,
	"properties": {
		"command": {"type": "string", "description": "The name of one of the other tools."},
		"input": {"type": "object", "description": "The arguments of that tool."},
		"output": {"type": "object", "description": "Your answer, in the shape of that tool's output field."},
		"explain": {"type": "boolean",
			"description": "Add evidence: each rule's outcome, and where each value was found."}}}`

	routeDescription = "Have the command that fits a goal chosen and run. Use it when you are unsure which tool " +
		"to call. If none fits, the code is no_route."
	planDescription = "Have several commands composed for a goal, and run. plan.verified names the output fields " +
		"that a command's rules passed, and unchecked the others. That the plan meets the goal is not checked."
	goalInput = `{"type": "object", "required": ["goal", "input"], "additionalProperties": false, "properties": {
		"goal": {"type": "string", "description": "What you want, in words."},
		"input": {"type": "object", "description": "The data to work on, such as {\"text\": \"...\"}."}%s}}`
	keepInputField = `, "keepInput": {"type": "boolean",
		"description": "Keep the input and output with the plan, as its example."}`
)

// Finder returns the runtime and the own name of the command that a caller knows by a name.
type Finder func(name string) (*runtime.Runtime, string)

// Verify returns the tool that checks answers for the commands of all.
func Verify(all *runtime.Runtime, find Finder) Tool {
	run := func(ctx context.Context, arguments json.RawMessage, options ...runtime.Option) (goal.Result, error) {
		result, err := verify(ctx, find, arguments, options)
		return goal.Result{Result: result}, err
	}
	t := Tool{Name: VerifyName, ReadOnly: true}
	t.Pure = func(arguments json.RawMessage) bool {
		rt, name := find(value.Shallow(arguments).Text("command"))
		c, err := rt.Command(name)
		return err != nil || !c.ChecksWithModel()
	}
	asksModel := slices.ContainsFunc(all.Commands(), (*registry.Command).ChecksWithModel)
	return t.own(verifyDescription, verifyInput, !asksModel, run)
}

func verify(ctx context.Context, find Finder, arguments []byte, options []runtime.Option) (runtime.Result, error) {
	var args struct {
		Command string         `json:"command"`
		Input   jsontext.Value `json:"input"`
		Output  jsontext.Value `json:"output"`
		Explain bool           `json:"explain"`
	}
	const wanted = "give command (a string), input and output (objects), and nothing else but explain (a boolean)"
	if err := readArguments(arguments, &args, wanted); err != nil {
		return runtime.Result{}, err
	}
	if args.Command == "" || args.Input == nil || args.Output == nil {
		return runtime.Result{}, errors.New("an argument is missing; " + wanted)
	}
	if args.Explain {
		options = append(options, runtime.Explain())
	}
	rt, name := find(args.Command)
	return rt.Verify(ctx, name, args.Input, args.Output, options...)
}

// Goals returns the tools that route and plan among rt's commands.
func Goals(rt *runtime.Runtime, agent goal.Agent) []Tool {
	effectful := slices.ContainsFunc(rt.Commands(), func(c *registry.Command) bool {
		return rt.Action(c.Name).Effectful
	})
	tool := func(name string) Tool {
		return Tool{Name: name, ReadOnly: !effectful, Pure: func(json.RawMessage) bool { return false }}
	}
	return []Tool{
		tool(goal.RouteName).own(routeDescription, fmt.Sprintf(goalInput, ""), false, goalJob(rt, agent.Route)),
		tool(goal.PlanName).own(planDescription, fmt.Sprintf(goalInput, keepInputField), false, goalJob(rt, agent.Plan)),
	}
}

func goalJob(rt *runtime.Runtime, meet goal.Method) Job {
	return func(ctx context.Context, arguments json.RawMessage, options ...runtime.Option) (goal.Result, error) {
		var args struct {
			Goal      string         `json:"goal"`
			Input     jsontext.Value `json:"input"`
			KeepInput bool           `json:"keepInput"`
		}
		const wanted = "give goal (a string) and input (an object)"
		if err := readArguments(arguments, &args, wanted); err != nil {
			return goal.Result{}, err
		}
		if args.Input == nil {
			return goal.Result{}, errors.New("input is missing; " + wanted)
		}
		return meet(ctx, rt, goal.Request{Goal: args.Goal, Input: args.Input, KeepInput: args.KeepInput}, options...)
	}
}

// own completes a tool that names what it runs in its arguments. Its errors are the caller's to mend.
func (t Tool) own(description, input string, pure bool, run Job) Tool {
	t.Definition = func() json.RawMessage {
		anyOutput := &registry.Command{Output: schema.Of("type", "object")}
		return t.describe(description, json.RawMessage(input), resultSchema(anyOutput), pure)
	}
	t.Run = func(ctx context.Context, arguments json.RawMessage, options ...runtime.Option) (goal.Result, error) {
		result, err := run(ctx, arguments, options...)
		if err != nil {
			result.Result = runtime.Failure(t.Name, runtime.InvalidInput, "invalid input: "+err.Error())
		}
		return result, nil
	}
	return t
}

// readArguments fills in a struct, and refuses what it has no field for.
func readArguments[T any](arguments []byte, into *T, wanted string) error {
	err := jsonv2.Unmarshal(arguments, into, jsonv2.RejectUnknownMembers(true))
	if misfit, isMisfit := errors.AsType[*jsonv2.SemanticError](err); isMisfit {
		return fmt.Errorf("%s does not fit; %s", value.Brief(misfit.JSONPointer.LastToken()), wanted)
	}
	return value.Explain(err)
}
