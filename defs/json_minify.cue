package defs

// A text that was read from a file may start with a byte-order mark, which is no part of its JSON.
_jsonText: #"trimPrefix(input.json, "\uFEFF")"#

commands: json_minify: {
	description: "Remove the white space between the tokens of a JSON text, and nothing else: numbers, escapes, " +
		"key order and repeated keys stay as written."
	trust: "auto-verified"
	input: json:      string
	output: minified: string

	run: expr: "{minified: minifyJSON(\(_jsonText))}"

	verify: {
		same_value: {
			description: "The answer has the same JSON tokens as the input, each spelled the same."
			rule:        "sameJSON(output.minified, \(_jsonText))"
			feedback:    "the keys and values must stay as they were written, in order"
		}
		exact: #Exact & {_of: "json_minify"}
	}

	examples: [
		{
			input: json:      #"{ "b": 1.50, "a": [ "x y" ] }"#
			output: minified: #"{"b":1.50,"a":["x y"]}"#
			rejects: [{minified: #"{"b":1.5,"a":["x y"]}"#}, {minified: #"{"b": 1.50,"a":["x y"]}"#}]
		},
		{input: json: "{b: 1}", fails: true},
	]
}
