package defs

commands: json_extract: {
	description: "Read the named fields from a text into an object. A field that the text does not give is null."
	trust:       "auto-verified"
	input: {
		text: string
		// The keys to fill in.
		fields: [...string]
	}
	// Exactly the requested keys.
	output: data: {...}

	run: model: prompt: """
		Read the requested fields from the text into data, with exactly those keys. Copy each value from the text; a number may be a JSON number, and a date YYYY-MM-DD.
		Use null for a field that the text does not give. Do not infer, calculate or reword.
		"""

	verify: {
		exact_keys: {
			description: "The keys are exactly the requested fields."
			rule:        "keys(output.data) == sort(uniq(input.fields))"
			feedback:    "data must have exactly the keys {{ uniq(input.fields) }}, with null for what the text does not give"
		}
		in_the_text: {
			description: "Every string, number and date is in the text. That a value is under the right key, and whether a boolean is true, are not checked."
			rule:        "grounded(output.data, input.text)"
		}
		none_left_out: {
			description: "A field is not null if the text has its name as a label, with a colon and a value."
			rule: #"""
				let labels = findGroups(input.text, `(?:^|[\r\n.,;|。、，])[ \t]*([\p{L}_][\p{L}_ ]{0,39})[:：][ \t]*([\p{L}\p{N}\p{Sc}][^\s.,;]{0,20})`)
					| filter(fold(#[2]) not matches `^(?:n/?a|none|null|nil|no|not|unknown|tb[acd]|pending|missing|see|なし|不明|未定|无)$`) | map(nameParts(fold(#[1])));
				none(input.fields, get(output.data, #) in [nil, []] && map(nameParts(#), fold(#)) in labels)
				"""#
			feedback: "a field is empty although the text gives it after its name; fill it in"
		}
	}

	examples: [{
		input: {text: "Order A-77 ships on 9 June 2026. Total: 1.480,50 €.", fields: ["order", "ships", "total", "carrier"]}
		output: data: {order: "A-77", ships: "2026-06-09", total: 1480.5, carrier: null}
		rejects: [
			{data: {order: "A-77", ships: "2026-09-06", total: 1480.5, carrier: null}},
			{data: {order: "A-77", ships: "2026-06-09", total: 480.5, carrier: null}},
			{data: {order: "A-77", ships: "2026-06-09", total: null, carrier: null}},
			{data: {order: "A-77", ships: "2026-06-09", total: 1480.5}},
		]
	}]
}
