package defs

commands: label_ticket: {
	description: "Give a support ticket a one-sentence summary, a category and a sentiment."
	trust:       "auto-verified"
	input: {
		text: string
		categories: [string, ...string]
	}
	// The summary comes first, so that the model has said what the ticket is about when it chooses.
	output: {
		summary:   string
		category:  string
		sentiment: _sentiment
	}

	require: has_text: #HasText

	run: model: prompt: """
		Label the support ticket.
		summary: its main point in one short sentence, in its own words and language. Do not answer it.
		category: the one of the given categories that its subject belongs to.
		sentiment: negative if it complains, positive if it thanks or praises, and neutral if it only asks or informs.
		"""

	verify: {
		one_of_the_categories: {
			description: "The category is one of those given."
			rule:        "output.category in input.categories"
			feedback:    "{{ toJSON(output.category) }} is not a category; copy one of {{ input.categories }}"
		}
		one_sentence: {
			description: "The summary is one sentence, and no longer than the ticket or 200 characters, whichever is more."
			rule:        "len(sentences(output.summary)) == 1 && len(output.summary) <= max(len(input.text), 200)"
			feedback:    "the summary must be one short sentence"
		}

		// These rules of summarize read only input.text and output.summary, so they fit here as they are.
		not_empty:   commands.summarize.verify.not_empty
		on_topic:    commands.summarize.verify.on_topic
		own_figures: commands.summarize.verify.own_figures
		own_names:   commands.summarize.verify.own_names
		supported:   commands.summarize.verify.supported
	}

	unchecked: {
		category:  "Code can tell that it is one of the categories, but not that it is the best one."
		sentiment: _sentimentUnchecked
	}

	examples: [
		{
			shot: true
			input: {
				text: "Which sizes does the blue jacket come in? Write to [REDACTED] please."
				categories: ["returns", "products", "other"]
			}
			output: {summary: "Asks which sizes the blue jacket comes in.", category: "products", sentiment: "neutral"}
		},
		{
			shot: true
			input: {
				text: "The heating in room 12 has been off for days. What a disgrace."
				categories: ["booking", "noise", "repairs"]
			}
			output: {summary: "The heating in room 12 has been off for days.", category: "repairs", sentiment: "negative"}
			rejects: [
				{summary: "The heating in room 21 is off.", category: "repairs", sentiment: "negative"},
				{summary: "The heating in the Ritz is off.", category: "repairs", sentiment: "negative"},
				{summary: "The heating is off. It is a disgrace.", category: "repairs", sentiment: "negative"},
				{summary: "The heating is off.", category: "heating", sentiment: "negative"},
			]
		},
	]
}
