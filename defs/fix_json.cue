package defs

// A key at the start of a text that has lost its opening brace, as in `name: "Kai"` or `"name" = "Kai"`.
_leadingKey: #"^\s*["']?[\p{L}\w -]+["']?\s*[:=]"#

// The start of one of Python's, as in `("red", 2)`.
_leadingTuple: #"^\s*\(\s*(?:["'(\d-]|True|False|None)"#

commands: fix_json: {
	description: "Repair broken JSON, with no key or value lost, invented, changed or moved. " +
		"Code repairs what has only one reading, and a model the rest."
	trust: "auto-verified"
	input: text: string
	output: json: {...} | [...]

	require: has_json: {
		description: "The text has an opening bracket, or starts with a key or a tuple."
		rule:        #"input.text matches `[{\[]|\#(_leadingKey)|\#(_leadingTuple)`"#
		feedback:    "there is no JSON object or array in the text"
	}

	// repairJSON fails if the text has more than one reading, and only then is a model asked.
	run: expr: "{json: repairJSON(input.text)}"

	fallbacks: [
		{model: prompt: "Repair the broken JSON in the text, and give its value as json. " +
			"Mend the syntax only: keep every key and value, in order, and add none.\n" +
			"Use null for a value that is missing. If there are several JSON values, give a list of them."
		},
		"freeform",
	]

	verify: nothing_changed: {
		description: "The value has the keys and values of the text. If the text has several readings, " +
			"the keys and values keep their letters, digits, signs and order, " +
			"but which reading was meant is not checked."
		rule: "keepsJSON(output.json, input.text)"
	}

	examples: [
		{
			shot: true
			input: text: "{name: 'Kai', tags: ['a', 'b',], paid: True"
			output: json: {name: "Kai", tags: ["a", "b"], paid: true}
			rejects: [
				{json: {name: "Kai", tags: ["a"], paid: true}},
				{json: {name: "Kai", tags: ["b", "a"], paid: true}},
			]
		},
		{
			input: text: #"{"say": "a "big" deal", "n": NaN}"#
			output: json: {say: #"a "big" deal"#, n: null}
			rejects: [
				{json: {say: "a deal", n: null}},
				{json: {say: "a big deal", n: null}},
				{json: {say: #"a, "big" deal"#, n: null}},
				{json: {say: #"a "big" deal"#, n: 0}},
			]
		},
		{input: text: "Nothing to see.", fails: true},
	]
}
