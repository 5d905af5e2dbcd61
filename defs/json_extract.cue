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

	run: model: prompt: "Read the requested fields from the text into data, with exactly those keys. " +
		"Copy each value from the text; a number may be a JSON number, and a date YYYY-MM-DD.\n" +
		"Use null for a field that the text does not give. Do not infer, calculate or reword."

	verify: {
		exact_keys: {
			description: "The keys are exactly the requested fields."
			rule:        "keys(output.data) == sort(uniq(input.fields))"
			feedback:    "data must have exactly the keys {{ uniq(input.fields) }}, with null for what the text does not give"
		}
		in_the_text: {
			description: "Every string, number and date is in the text. A boolean is left to the checker."
			rule:        "grounded(output.data, input.text)"
		}
		under_its_label: {
			description: "If the text labels a value with a field's name, the field does not hold the value of another label."
			rule:        "fitsLabels(output.data, input.text)"
		}
		// An answer of nulls would pass the rules above. Plain words may say that there is no value, as "will follow"
		// does, so the checker decides on those.
		none_left_out: {
			let figure = #"^\s*(\S+\s+)?\S*\p{Nd}"#
			let address = #"\w@\w|://"#
			let name = #"^\W*\p{Lu}\S*( +\p{Lu}\S*)*\s*$"#
			description: "A field is not null or empty if the text labels a figure, an address or a name with it, " +
				"as in `Total: 12`."
			rule: """
				all(input.fields, get(output.data, #) not in [nil, [], {}]
					|| none(valuesUnder(#, input.text), # matches `\(figure)|\(address)|\(name)`))
				"""
			feedback: "a field is empty although the text gives it under its name; fill it in"
		}
		supported: {
			description: "The checker finds each value in the text under its own key, and no value for a field that is null."
			supported:   "output.data"
			by:          "input.text"
		}
	}

	examples: [{
		input: {
			text: "Order A-77 ships on 9 June 2026. Total: 1.480,50 €."
			fields: ["order", "ships", "total", "carrier"]
		}
		output: data: {order: "A-77", ships: "2026-06-09", total: 1480.5, carrier: null}
		rejects: [
			{data: {order: "A-77", ships: "2026-09-06", total: 1480.5, carrier: null}},
			{data: {order: "A-77", ships: "2026-06-09", total: 480.5, carrier: null}},
			{data: {order: "A-77", ships: "2026-06-09", total: null, carrier: null}},
			{data: {order: "A-77", ships: "2026-06-09", total: 1480.5}},
		]
	}, {
		input: {text: "TOTAL 8.40\nCASH 10.00", fields: ["total"]}
		output: data: total: 8.4
		rejects: [{data: total: 10}, {data: total: null}]
	}]
}
