package defs

commands: summarize: {
	description: "Summarize a text in a few sentences, in its own language, using only what it says."
	trust:       "auto-verified"
	input: {
		text: string
		// The most sentences that the summary may have.
		max_sentences?: int & >=1 | *2
	}
	output: summary: string

	require: has_text: #HasText

	run: model: prompt: "Summarize the text in at most {{ input.max_sentences }} sentence(s), " +
		"in the text's own language, and more briefly than the text.\n" +
		"Use only its own facts. Keep any number, date or name as the text gives it: do not round, add up or infer."

	verify: {
		not_empty: {
			description: "The summary has words."
			rule:        "output.summary matches \(_letterOrDigit)"
			feedback:    "the summary has no words"
		}
		sentence_count: {
			description: "The summary has at most max_sentences sentences."
			rule:        "len(sentences(output.summary)) <= input.max_sentences"
			feedback: """
				the summary has {{ len(sentences(output.summary)) }} sentences; write at most {{ input.max_sentences }}
				"""
		}
		not_longer: {
			description: "The summary is no longer than the text."
			rule:        "len(trim(output.summary)) <= len(input.text)"
			feedback:    "the summary is longer than the text; write at most {{ len(input.text) }} characters"
		}
		on_topic: {
			description: "At least one in eight of the summary's content words is in the text."
			rule:        "overlap(output.summary, input.text) >= 0.125"
			feedback:    "the summary is not about the text; use the text's own language and key words"
		}
		own_sentences: {
			description: "No sentence of the summary is made mostly of words that the text lacks."
			rule:        "sentencesNotIn(output.summary, input.text) == []"
			feedback:    "the text has too little of {{ take(sentencesNotIn(output.summary, input.text), 3) }}; " +
				"leave that out, or say it in the text's words"
		}
		own_figures: {
			description: "Every number and date in the summary is in the text, in any spelling. " +
					"The numbers of a list's items need not be."
			rule:        "numbersNotIn(output.summary, input.text) == [] && datesNotIn(output.summary, input.text) == []"
			feedback:    "the text does not have " +
				"{{ concat(datesNotIn(output.summary, input.text), numbersNotIn(output.summary, input.text)) }}; " +
				"use only its own figures"
		}
		own_quantities: {
			description: "The text gives ground for each time of day, ordinal and quantity such as \"thousands\"."
			rule:        "quantitiesNotIn(output.summary, input.text) == []"
			feedback:    "the text gives no ground for {{ quantitiesNotIn(output.summary, input.text) }}"
		}
		own_names: {
			description: "Every name, URL and e-mail address in the summary is in the text. " +
				"The check misses an uncommon one-word name at the start of a sentence, " +
				"and most names in scripts without capitals."
			rule: """
				namesNotIn(output.summary, input.text) == []
					&& grounded(concat(urls(output.summary), emails(output.summary)), input.text)
				"""
			feedback: """
				use only the text's own names and addresses, not {{
					let addresses = concat(urls(output.summary), emails(output.summary));
					concat(namesNotIn(output.summary, input.text), filter(addresses, !grounded(#, input.text)))
				}}
				"""
		}
		supported: {
			description: "The checker finds words of the text that support each sentence."
			supported:   "output.summary"
			by:          "input.text"
		}
	}

	examples: [{
		input: {
			text: "The ferry to Skye is cancelled on 4 May 2026 because of high winds. " +
					"Capt. Ross said that all 310 tickets stay valid. A bus will run instead."
			max_sentences: 1
		}
		output: summary: "High winds have cancelled the Skye ferry, and its 310 tickets stay valid."
		rejects: [
			{summary: "The ferry is cancelled. Tickets stay valid."},
			{summary: "The ferry is cancelled, but 130 tickets stay valid."},
			{summary: "The ferry to Mull is cancelled."},
			{summary: "The ferry is cancelled for the third time."},
			{summary: "Cats sleep for most of their lives."},
			{summary: "The ferry to Skye is cancelled on 4 May 2026 because of high winds, and Capt. Ross said that " +
				"all of the 310 tickets stay valid, and a bus will run instead of it."
			},
		]
	}, {
		input: text: "The library will shut for a month while its roof is mended. Books can be returned at the town hall."
		output: summary: "The library will shut for a month. Return books at the town hall."
		rejects: [{summary: "The library will shut for a month. Angry parents plan a protest."}]
	}]
}
