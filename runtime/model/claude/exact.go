package claude

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/value"
)

var errRounded = &model.Error{
	Fault: model.BadAnswer,
	Message: "Claude Code may have rounded a number above 2^53 in the answer; " +
		"give each field its own JSON type, or have the schema take that number as a string",
}

// exact returns the program's answer with the model's own digits. The program reads numbers as binary floats, so
// its answer may be rounded, while written is the text as the model streamed it.
func exact(answer json.RawMessage, written []byte) ([]byte, error) {
	if sameAsFloats(answer, written) {
		return written, nil
	}
	// The program changed more than digits, as when it makes a number of "1", or nothing was streamed.
	if parsed, _ := value.Parse(answer); mayBeRounded(parsed) {
		return nil, errRounded
	}
	return answer, nil
}

// sameAsFloats reports whether two texts are the same JSON once their numbers are read as the program reads them.
func sameAsFloats(a, b []byte) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}

func mayBeRounded(v value.Value) bool {
	switch v := v.(type) {
	case *value.Object:
		return slices.ContainsFunc(v.Keys(), func(key string) bool { return mayBeRounded(v.Get(key)) })
	case []value.Value:
		return slices.ContainsFunc(v, mayBeRounded)
	}
	number, isNumber := value.Decimal(v)
	if !isNumber {
		return false
	}
	size, err := number.Float64()
	return err != nil || math.Abs(size) >= 1<<53
}
