package defs

commands: triage_ticket: {
	description: "Triage a support ticket: redact it as redact_pii does, and give its category, " +
		"its sentiment and a one-sentence summary."
	trust: "auto-verified"
	input: {
		text: string
		categories: [...string] | *["billing", "bug", "account", "shipping", "other"]
	}
	output: {
		redacted:  string
		category:  string
		sentiment: _sentiment
		summary:   string
	}

	require: {
		has_text: #HasText
		has_categories: {description: "There is at least one category to choose from.", rule: "input.categories != []"}
	}

	// Only the first step sees the text as it was written. The second asks for all three fields at once: each
	// further reply would be one more chance of a mistake that no rule can see.
	run: {
		steps: [
			{as: "redact", command: "redact_pii", input: "{text: input.text}"},
			{as: "label", command: "label_ticket", input: "{text: steps.redact.redacted, categories: input.categories}"},
		]
		result: """
			{
				redacted: steps.redact.redacted,
				category: steps.label.category,
				sentiment: steps.label.sentiment,
				summary: steps.label.summary,
			}
			"""
	}

	verify: {
		redacted: {
			description: "The redacted text passes the rules of redact_pii."
			rule:        #"satisfies("redact_pii", {text: input.text}, {redacted: output.redacted})"#
		}
		known_category: {
			description: "The category is one of those given."
			rule:        "output.category in input.categories"
		}
		faithful: {
			description: "The other fields pass the rules of label_ticket on the redacted text, " +
				"so the summary repeats nothing that was redacted."
			rule: """
				satisfies("label_ticket",
					{text: output.redacted, categories: input.categories},
					{summary: output.summary, category: output.category, sentiment: output.sentiment})
				"""
			feedback: "give one of the categories, and a summary that is one sentence of the redacted text's own facts"
		}
		// In a run this costs nothing, since the checker has passed the same summary in the step.
		supported: {
			description: "The checker finds words of the redacted text that support the summary."
			supported:   "output.summary"
			by:          "output.redacted"
		}
	}

	examples: [{
		input: text: "I was charged twice for order 5521. Call me on 415-555-0132, this is unacceptable."
		output: {
			redacted:  "I was charged twice for order 5521. Call me on [REDACTED], this is unacceptable."
			category:  "billing"
			sentiment: "negative"
			summary:   "The customer was charged twice for order 5521."
		}
	}, {
		input: {text: "Hello", categories: []}
		fails: true
	}]
}
