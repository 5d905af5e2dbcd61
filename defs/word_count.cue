package defs

commands: word_count: {
	description: "Count the words and characters of a text."
	trust:       "auto-verified"
	input: text: string
	output: {
		// The tokens between Unicode white space.
		words: int & >=0
		// The code points of the text as it was given.
		chars: int & >=0
	}

	run: expr: "{words: len(tokens(input.text)), chars: len(input.text)}"

	// A rule that only repeated the body would prove nothing, so these two count in other ways.
	verify: {
		words: {
			description: "The number of words equals the number of runs of characters between white space."
			rule:        #"output.words == countAll(input.text, `\P{White_Space}+`)"#
		}
		chars: {
			description: "The text has exactly as many code points as chars says."
			rule: """
				let nothingAfter = input.text[output.chars:] == "";
				let lastIsThere = output.chars == 0 || input.text[output.chars - 1:] != "";
				nothingAfter && lastIsThere
				"""
			feedback: "the text has {{ len(input.text) }} code points"
		}
		exact: #Exact & {_of: "word_count"}
	}

	examples: [
		{
			input: text: "A well-known café 😀"
			output: {words: 4, chars: 19}
			rejects: [{words: 5, chars: 19}, {words: 4, chars: 20}]
		},
		{input: text: " \n", output: {words: 0, chars: 2}},
	]
}
