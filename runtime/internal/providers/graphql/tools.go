package graphql

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/value"
)

// tools makes a tool of each field of a root type. operation is query or mutation.
func (c client) tools(s *typeSystem, operation, root string, log *slog.Logger) []toolset.Tool {
	queries := s.named(s.QueryType.Name).fieldNames()
	var tools []toolset.Tool
	for _, f := range s.named(root).Fields {
		if s.isRoot(s.of(f.Type)) {
			const reason = "it gives a root type, whose fields are tools already"
			log.Warn("an operation is skipped", "operation", f.Name, "error", reason)
			continue
		}
		t := c.tool(s, operation, f)
		if operation == "mutation" && slices.Contains(queries, f.Name) {
			t.Name = "mutation_" + t.Name
		}
		tools = append(tools, t)
	}
	return tools
}

func (c client) tool(s *typeSystem, operation string, f field) toolset.Tool {
	t := toolset.Tool{
		Name:        f.Name,
		Description: cmp.Or(f.Description, fmt.Sprintf("The %s %s, which gives %s.", operation, f.Name, f.Type)),
		Input:       s.inputSchema(f.Args),
		ReadOnly:    operation == "query",
		Idempotent:  operation == "query",
	}
	properties := t.Input.Object("properties")
	selectKey := "select"
	for properties.Has(selectKey) {
		selectKey = "_" + selectKey
	}
	returned := s.of(f.Type)
	usual := ""
	if !returned.isLeaf() {
		usual = "{ " + s.usual(operation, returned) + " }"
		properties.Set(selectKey, stringSchema("The fields to return, in GraphQL's syntax, in place of the usual ones. "+
			returned.Name+" has "+s.outline(returned)+"."))
		if operation == "mutation" && !s.offers(operation, returned) {
			t.Description += "\n\n" + s.choices(returned)
		}
	}
	t.Run = func(ctx context.Context, arguments *value.Object) (_ json.RawMessage, err error) {
		selection := usual
		if given := arguments.Text(selectKey); strings.TrimSpace(given) != "" {
			selection, err = s.chosen(operation, returned, given)
		}
		if err != nil {
			return nil, err
		}
		query := f.query(operation, arguments, selection)
		return c.call(ctx, value.NewObject("query", query, "variables", arguments.Without(selectKey)))
	}
	return t
}

// query returns a document in which each argument that is given is a variable, so that it stays data.
func (f field) query(operation string, arguments *value.Object, selection string) string {
	var declared, passed []string
	for _, arg := range f.Args {
		if arguments.Has(arg.Name) {
			declared = append(declared, "$"+arg.Name+": "+arg.Type.String())
			passed = append(passed, arg.Name+": $"+arg.Name)
		}
	}
	return fmt.Sprintf("%s%s { %s%s %s }", operation, parenthesized(declared), f.Name, parenthesized(passed), selection)
}

func parenthesized(parts []string) string {
	if parts == nil {
		return ""
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func stringSchema(description string) *value.Object {
	return value.NewObject("type", "string", "description", description)
}

// rawTool takes any document.
func (c client) rawTool() toolset.Tool {
	properties := value.NewObject(
		"query", stringSchema("The document."),
		"variables", value.NewObject("type", "object"),
		"operationName", stringSchema("The operation to run, if the document has several."),
	)
	return toolset.Tool{
		Name:        "graphql",
		Description: "Run a GraphQL query or mutation.",
		Input:       toolset.Closed(properties, []value.Value{"query"}),
		Run:         c.call,
	}
}
