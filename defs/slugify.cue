package defs

commands: slugify: {
	description: "Turn text into a URL slug. Letters of any script are transliterated, apostrophes are dropped, " +
		"and other punctuation separates words."
	trust: "auto-verified"
	input: text: string
	output: {
		// Lower-case letters and digits, joined by single hyphens.
		slug: string
	}

	// Apostrophes go first, so that "don't" becomes "dont" and not "don-t".
	run: expr: #"""
		let letters = input.text | replaceAll(`['’ʼ‘´＇]`, "") | transliterate() | lower();
		{slug: letters | replaceAll(`[^a-z0-9]+`, "-") | trim("-")}
		"""#

	verify: {
		not_empty: {
			description: "The slug is not empty."
			rule:        #"output.slug != """#
			feedback:    "the slug is empty; give a text with a letter or a digit in it"
		}
		// With a hyphen added at each end, one test for "--" also finds a hyphen at the start or the end.
		shape: {
			description: "The slug is runs of a-z and 0-9, joined by single hyphens."
			rule: """
				let padded = "-" + output.slug + "-";
				output.slug == "" || output.slug not matches `[^a-z0-9-]` && padded not contains "--"
				"""
			feedback: "a slug is runs of a-z and 0-9 joined by single hyphens"
		}
		same_letters: {
			description: "No letter or digit is lost, added or moved."
			rule: """
				let given = input.text | transliterate() | lower() | replaceAll(`[^a-z0-9]+`, "");
				replace(output.slug, "-", "") == given
				"""
			feedback: "the slug must have the text's letters and digits, in order"
		}
		exact: #Exact & {_of: "slugify"}
	}

	examples: [
		{
			input: text:  "Crème brûlée, à gogo!"
			output: slug: "creme-brulee-a-gogo"
			rejects: [{slug: "cr-me-br-l-e-gogo"}, {slug: "creme--brulee-a-gogo"}, {slug: "cremebrulee-a-gogo"}]
		},
		{input: text: "Don’t miss Москва 2030", output: slug: "dont-miss-moskva-2030"},
		{input: text: "?!", fails: true},
	]
}
