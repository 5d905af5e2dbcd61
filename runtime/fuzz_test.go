package runtime_test

import (
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
)

const seedRegistry = `{"format":"conductor-registry","version":1,"commands":[{
  "name":"a",
  "input":{"properties":{"n":{"default":1,"$ref":"#/$defs/n"}},"$defs":{"n":{"anyOf":[{"type":"integer"}]}}},
  "output":{},
  "run":{"expr":"input"},
  "verify":[{"name":"v","rule":"output.n == 1"}],
  "fallbacks":[{"command":"b"}]
},{
  "name":"b","input":{},"output":{},
  "run":{"steps":[{"as":"s","command":"a","input":"{}","each":"[1]"}],"result":"steps.s[0]"},
  "verify":[{"name":"v","rule":"satisfies('a', input, output)"}]
}]}`

func FuzzAnEditedRegistryIsRefusedOrServed(f *testing.F) {
	f.Add([]byte(seedRegistry))
	f.Fuzz(func(t *testing.T, data []byte) {
		built, err := registry.Decode(data)
		if err != nil {
			return
		}
		rt, _ := runtime.New(runtime.Options{Registries: []*registry.Registry{built}})
		for _, c := range built.Commands {
			result, _ := rt.Solve(t.Context(), c.Name, []byte("{}"))
			if result.OK != (result.Output != nil) || result.OK != result.Verdict.OK {
				t.Errorf("%s gave %+v", c.Name, result)
			}
		}
	})
}
