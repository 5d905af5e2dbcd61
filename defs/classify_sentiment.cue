package defs

commands: classify_sentiment: {
	description: "Label the sentiment of a text as positive, negative or neutral."
	trust:       "auto-verified"
	input: text: string
	output: {
		label: _sentiment
		// How sure the model is of the label.
		confidence: number & >=0 & <=1
	}

	run: model: prompt: "Label the overall sentiment of the text, minding negation and irony. " +
		"Give your confidence in the label, from 0 to 1."

	verify: range: {
		description: "The confidence is from 0 to 1."
		rule:        "output.confidence >= 0 && output.confidence <= 1"
		feedback:    "the confidence is {{ output.confidence }}; give a number from 0 to 1"
	}

	unchecked: {
		label:      _sentimentUnchecked
		confidence: "It is the model's own estimate; only its range is checked."
	}

	examples: [{
		input: text: "The battery died within a week."
		output: {label: "negative", confidence: 0.9}
		rejects: [{label: "sad", confidence: 0.9}, {label: "negative", confidence: 90}]
	}]
}
