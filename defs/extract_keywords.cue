package defs

commands: extract_keywords: {
	description: "List up to k distinct keywords or key phrases of a text, each as it is written there."
	trust:       "auto-verified"
	input: {
		text: string
		// The most keywords to give.
		k?: int & >=1 | *5
	}
	output: keywords: [...string]

	require: has_text: #HasText

	run: model: prompt: "List the {{ input.k }} or fewer words or short phrases that best show what the text is about, " +
		"the most important first. Copy each from the text, with the same ending."

	verify: {
		count: {
			description: "There are from 1 to k keywords. Whether they are the most important ones is not checked."
			rule:        "len(output.keywords) >= 1 && len(output.keywords) <= input.k"
			feedback:    "there are {{ len(output.keywords) }} keywords; give from 1 to {{ input.k }}"
		}
		distinct: {
			description: "No two keywords differ only in case, spacing or hyphens."
			rule:        #"repeated(map(output.keywords, fold(replace(#, "-", " ")))) == []"#
			feedback:    "a keyword is repeated; give each once"
		}
		short: {
			description: "Each keyword has a letter or a digit, and at most eight words."
			rule:        "all(output.keywords, # matches \(_letterOrDigit) && len(tokens(#)) <= 8)"
			feedback:    "each keyword must be a word or a short phrase"
		}
		in_the_text: {
			description: "Each keyword is in the text as whole words."
			rule:        "grounded(output.keywords, input.text)"
		}
	}

	examples: [{
		input: {text: "Tidal power could meet a tenth of the island's demand, the study found.", k: 3}
		output: keywords: ["tidal power", "island", "demand"]
		rejects: [
			{keywords: ["tide"]},
			{keywords: ["land"]},
			{keywords: ["island", "Island"]},
			{keywords: [","]},
			{keywords: []},
		]
	}]
}
