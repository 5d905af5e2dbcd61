package defs

// Patterns for a token such as {{ name }}. The second has the key as a group, which splitAll puts between the texts.
_token:        #"`\{\{\s*[^{}\s][^{}]*\}\}`"#
_tokenWithKey: #"`\{\{(\s*[^{}\s][^{}]*)\}\}`"#

// A key is looked up as it is written, and then without its spaces.
_missingKeys: """
	findAll(input.template, \(_token)) | uniq() | map(#[2:-2])
		| filter(# not in input.data && trim(#) not in input.data)
	"""

commands: template_fill: {
	description: "Fill each {{key}} or {{ key }} of a template from data, in one pass. " +
		"Strings go in as they are and other values as JSON. A missing key fails."
	trust: "auto-verified"
	input: {
		template: string
		// The value of each key.
		data: {...}
	}
	output: result: string

	require: keys_given: {
		description: "The data has every key that the template names."
		rule:        "len(\(_missingKeys)) == 0"
		feedback:    "data lacks the keys {{ \(_missingKeys) | map(trim(#)) | uniq() }}; add them"
	}

	run: expr: """
		// Texts and keys alternate, so each part with an odd index is a key.
		let parts = splitAll(input.template, \(_tokenWithKey));
		let filled = map(parts, #index % 2 == 0 ? # : (
			let key = # in input.data ? # : trim(#);
			string(input.data[key])
		));
		{result: join(filled)}
		"""

	verify: {
		text_kept: {
			description: "The text around the tokens is kept, in order."
			rule:        "containsInOrder(output.result, splitAll(input.template, \(_token)))"
		}
		// The test for "{{" comes first because it is much faster than the pattern.
		no_token_left: {
			description: "No token is left, unless its braces may come from a value or from the text around the tokens."
			rule:        """
				let hasToken = output.result contains "{{" && output.result matches \(_token);
				!hasToken
					|| replaceAll(input.template, \(_token), "") contains "{"
					|| toJSON(values(input.data)) contains "{"
				"""
			feedback:    "a token of the template is left unfilled"
		}
		exact: #Exact & {_of: "template_fill"}
	}

	examples: [
		{
			input: {template: "Hi {{name}}, you have {{ count }} new.", data: {name: "Kai", count: 3}}
			output: result: "Hi Kai, you have 3 new."
			rejects: [
				{result: "Hi Kai, you have {{ count }} new."},
				{result: "Hi Kai."},
				{result: "Hi Lena, you have 3 new."},
			]
		},
		{input: {template: "{{a}} {{b}}", data: {a: "{{b}}", b: [1, null]}}, output: result: "{{b}} [1,null]"},
		{input: {template: "Hi {{name}}", data: {}}, fails: true},
	]
}
