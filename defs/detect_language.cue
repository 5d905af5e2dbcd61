package defs

commands: detect_language: {
	description: "Name the main language of a text, with its two-letter ISO 639-1 code."
	trust:       "auto-verified"
	input: text: string
	output: {
		// The language's name in English.
		language: string
		// Its ISO 639-1 code, in lower case.
		code: string
	}

	require: has_text: #HasText

	run: model: prompt: """
		Name the main language of the text in English, and give its two-letter ISO 639-1 code in lower case.
		"""

	verify: {
		real_code: {
			description: "The code is a current ISO 639-1 code, in lower case."
			rule:        "output.code in languageCodes(output.code)"
			feedback:    "{{ toJSON(output.code) }} is not a two-letter ISO 639-1 code in lower case"
		}
		// languageCodes takes a code as well as a name, so the code alone must not pass as the name.
		name_fits_code: {
			description: "The name and the code stand for the same language."
			rule:        "output.code in languageCodes(output.language) && output.language != output.code"
			feedback:    "{{ toJSON(output.language) }} is not the name of the language with the code {{ toJSON(output.code) }}"
		}
		fits_the_text: {
			description: "The text is in that language's script, and its words are not plainly those of another " +
					"language. The closest languages are not told apart, nor are texts of only a few words."
			rule:     #"languageFit(input.text, output.code) != "excluded""#
			feedback: "the text's script or words are not those of {{ output.language }}"
		}
	}

	examples: [{
		input: text: "Il pleut depuis ce matin et nous restons à la maison."
		output: {language: "French", code: "fr"}
		rejects: [
			{language: "French", code: "fra"},
			{language: "French", code: "it"},
			{language: "Greek", code: "el"},
			{language: "English", code: "en"},
		]
	}]
}
