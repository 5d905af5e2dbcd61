package defs

_translation: {
	// What a model adds unasked: a note such as "(Note: polite)", or an opening such as "Here is the translation".
	noteWord:        #"[Nn]ote|Nota|Hinweis|Anmerkung|Remarque|N\.?B\.?"#
	translationWord: "[Tt]ranslation|[Tt]raduction|[Tt]raducción|Übersetzung"
	note:            #"(?:^|[\s(\[])(?:\#(noteWord)|\#(translationWord)) ?:"#
	preamble:        #"^(?:Sure|Here is|Here's)\b.{0,60}[Tt]ranslat"#

	// The end of a sentence at the end of a text, perhaps within a quote or a bracket.
	finalStop: #"[.!?。！？؟।…]["'”»」)]?$"#
}

commands: translate: {
	description: "Translate a text into a target language. Numbers, addresses and placeholders are kept."
	trust:       "auto-verified"
	input: {
		text: string
		// A language's name or tag, such as French or pt-BR.
		target_language: string & !=""
	}
	output: translation: string

	require: has_text: #HasText

	run: model: prompt: "Translate the whole text into the target language, " +
		"and give the translation alone, with no notes.\n" +
		"Keep numbers, URLs, e-mail addresses, markup and placeholders such as {name} or %s as they are, " +
		"and convert no units."

	verify: {
		not_empty: {
			description: "The translation is not blank, and it has words if the text has any."
			rule:        """
				trim(output.translation) != ""
					&& (output.translation matches \(_letterOrDigit) || input.text not matches \(_letterOrDigit))
				"""
			feedback:    "the translation is empty"
		}
		// A text with a colon may have a note of its own, which the translation must keep.
		nothing_added: {
			description: "The translation has no note or preamble, and is at most 5 times as long as the text, plus 20 " +
					"characters. A Chinese, Japanese or Korean character of the text counts as two or three."
			rule:     """
				let longest = 5 * latinLength(trim(input.text)) + 20;
				let addsNote = output.translation matches `\(_translation.note)|\(_translation.preamble)`
					&& input.text not matches `[:：]`;
				len(output.translation) <= longest && !addsNote
				"""
			feedback: "give the translation alone, with nothing added"
		}
		// Good translations differ widely in length, and short ones most of all. So the limit is low, and leaves out the
		// first few characters; it is higher only if there is another sign of a cut.
		not_cut_short: {
			description: "The translation is not much shorter than the text. The limit is stricter if it has fewer sentences " +
					"or lacks the final full stop. Whether its meaning is right is not checked."
			rule:     """
				let finalStop = `\(_translation.finalStop)`;
				let seemsCut = len(sentences(output.translation)) < len(sentences(input.text))
					|| trim(input.text) matches finalStop && trim(output.translation) not matches finalStop;
				let given = latinLength(trim(input.text));
				let shortest = seemsCut ? 0.65 * (given - 8) : 0.45 * (given - 20);
				latinLength(trim(output.translation)) >= shortest
				"""
			feedback: "the translation is cut short; translate the whole text"
		}
		not_a_copy: {
			description: "The translation is not a copy of the text, unless the text seems to be in the target language " +
				"already, or has only names and figures."
			rule: """
				words(fold(output.translation)) != words(fold(input.text))
					|| languageFit(input.text, input.target_language) in ["evident", "possible"]
				"""
			feedback: "this is a copy of the text; translate it into {{ input.target_language }}"
		}
		right_language: {
			description: "The translation is in the script of the target language, " +
					"and its commonest words are not plainly those of another language."
			rule:     #"languageFit(output.translation, input.target_language) != "excluded""#
			feedback: "the translation is not in {{ input.target_language }}"
		}
		// A date may be written in a way that code cannot read, so only a date that is lost and another that is new fail.
		numbers_kept: {
			description: "No number is lost or added, and no date is replaced by another. Their spelling may change."
			rule: """
				numbersNotIn(input.text, output.translation) == [] && numbersNotIn(output.translation, input.text) == []
					&& (datesNotIn(input.text, output.translation) == [] || datesNotIn(output.translation, input.text) == [])
				"""
			feedback: "keep every number and date; " +
				"the text's {{ numbersNotIn(input.text, output.translation) }} are lost, and " +
				"{{ concat(numbersNotIn(output.translation, input.text), datesNotIn(output.translation, input.text)) }} " +
				"are new"
		}
		// A sign may become a word, as $ may become "dollars", so a sign that is only lost or only new passes.
		same_currency: {
			description: "No currency sign is replaced by another."
			rule: #"""
				let before = findAll(normalize(input.text), `\p{Sc}`);
				let after = findAll(normalize(output.translation), `\p{Sc}`);
				without(before, after) == [] || without(after, before) == []
				"""#
			feedback: "keep the text's currencies"
		}
		addresses_kept: {
			description: "The translation has the same URLs and e-mail addresses as the text."
			rule: """
				grounded(concat(urls(input.text), emails(input.text)), output.translation)
					&& grounded(concat(urls(output.translation), emails(output.translation)), input.text)
				"""
			feedback: "keep exactly these addresses: {{ concat(urls(input.text), emails(input.text)) }}"
		}
		placeholders_kept: {
			description: "The translation has the same placeholders and tags as the text."
			rule:        "sort(placeholders(output.translation)) == sort(placeholders(input.text))"
			feedback:    "keep exactly these placeholders: {{ placeholders(input.text) }}"
		}
		// The checker is asked about both of these in one request.
		supported: {
			description: "The checker finds words of the text that support each sentence of the translation."
			supported:   "output.translation"
			by:          "input.text"
		}
		complete: {
			description: "The checker finds words of the translation that support each sentence of the text."
			supported:   "input.text"
			by:          "output.translation"
		}
	}

	examples: [
		{
			input: {
				text:            "Hi {name}, your 2 parcels weigh 1,250.5 g. You can track them at https://example.org/t."
				target_language: "German"
			}
			output: translation: """
				Hallo {name}, Ihre zwei Pakete wiegen 1.250,5 g. Sie können sie unter https://example.org/t verfolgen.
				"""
			rejects: [
				// The placeholder is changed.
				{translation: """
					Hallo {Name}, Ihre zwei Pakete wiegen 1.250,5 g. Sie können sie unter https://example.org/t verfolgen.
					"""},
				// Two has become three.
				{translation: """
					Hallo {name}, Ihre drei Pakete wiegen 1.250,5 g. Sie können sie unter https://example.org/t verfolgen.
					"""},
				// The URL is cut.
				{translation: """
					Hallo {name}, Ihre zwei Pakete wiegen 1.250,5 g. Sie können sie unter https://example.org verfolgen.
					"""},
				// Nothing is translated.
				{translation: "Hi {name}, your 2 parcels weigh 1,250.5 g. You can track them at https://example.org/t."},
			]
		},
		{
			input: {text: "It costs $5.", target_language: "French"}
			output: translation: "Cela coûte 5 $."
			rejects: [{translation: "Cela coûte 5 €."}]
		},
		{
			input: {text: "Thank you", target_language: "ja"}
			output: translation: "ありがとうございます"
			rejects: [{translation: "Спасибо"}, {translation: "ありがとうございます (Note: polite)"}]
		},
	]
}
