package defs

commands: truncate: {
	description: "Shorten a text to at most max code points, ending in … when it is cut. " +
		"It never cuts inside an accented letter or an emoji."
	trust: "auto-verified"
	input: {
		text: string
		// The most code points, the … included.
		max: int & >=0
	}
	output: text: string

	// With a max of 0 there is no room even for the ….
	run: expr: """
		let text = if len(input.text) <= input.max {
			input.text
		} else if input.max == 0 {
			""
		} else {
			cut(input.text, input.max - 1) + "…"
		};
		{text: text}
		"""

	verify: {
		fits: {
			description: "The text has at most max code points."
			rule:        "len(output.text) <= input.max"
		}
		prefix: {
			description: "The text is the whole input, or the start of the input followed by an ellipsis."
			rule: #"""
				output.text == input.text || input.max == 0
					|| output.text endsWith "…" && input.text startsWith output.text[:-1]
				"""#
			feedback: "the text must be the input, or a start of it followed by …"
		}
		exact: #Exact & {_of: "truncate"}
	}

	examples: [
		{
			input: {text: "A long afternoon", max: 7}
			output: text: "A long…"
			rejects: [{text: "A long a…"}, {text: "A long"}, {text: "A…"}]
		},
		{input: {text: "ok 🇳🇿 go", max: 5}, output: text: "ok …"},
		{input: {text: "abc", max: 0}, output: text: ""},
	]
}
