package defs

commands: to_snake_case: {
	description: "Write a name or phrase in snake_case. " +
		"It splits at changes of case, acronyms and punctuation, and keeps the letters of every script."
	trust: "auto-verified"
	input: text:   string
	output: snake: string

	run: expr: """
		let parts = nameParts(input.text);
		{snake: parts == [] ? fail("the text has no letter or digit to make a name of") : lower(join(parts, "_"))}
		"""

	verify: {
		// With an underscore added at each end, one test for "__" also finds an empty name, or one at its start or end.
		shape: {
			description: "The name is runs of lower-case letters and digits, joined by single underscores."
			rule: #"""
				let padded = "_" + output.snake + "_";
				output.snake not matches `[^\p{L}\p{M}\p{N}_]`
					&& padded not contains "__"
					&& output.snake == lower(output.snake)
				"""#
			feedback: "snake case is one or more runs of lower-case letters and digits, joined by single underscores"
		}
		same_letters: {
			description: "No letter or digit is lost, added or moved."
			rule: #"""
				let given = input.text | replaceAll(`[^\p{L}\p{M}\p{N}]+`, "") | lower();
				fold(replace(output.snake, "_", "")) == fold(given)
				"""#
			feedback: "the name must have the text's letters and digits, in order"
		}
		exact: #Exact & {_of: "to_snake_case"}
	}

	examples: [
		{
			input: text:   "parseHTTPServerURLs"
			output: snake: "parse_http_server_urls"
			rejects: [{snake: "parse_httpserver_urls"}, {snake: "Parse_http_server_urls"}, {snake: "parse_http_server"}]
		},
		{input: text: "Größe der Straße", output: snake: "größe_der_straße"},
		{input: text: "--", fails: true},
	]
}
