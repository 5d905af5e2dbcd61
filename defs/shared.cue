package defs

// The parts that several commands share. A command's own named parts stand at the top of its file.

// The other rules of a pure command state what holds of any right answer. This one also refuses an answer that was
// made elsewhere and is only nearly right. Use it as `#Exact & {_of: "the_command"}`.
#Exact: {
	_of:         string
	description: "The answer is exactly the one that the command computes."
	rule:        "output == recompute('\(_of)', input)"
	feedback:    "this is not what \(_of) gives for that input; run the command to get its answer"
}

// A `require` rule, so that no model is paid for working on an empty text.
#HasText: {
	description: "The text is not blank."
	rule:        #"trim(input.text) != """#
	feedback:    "the text is blank"
}

// For a list of things that were found in the text. `_what` names one of them.
#InTextInOrder: {
	_list:       string
	_what:       string
	description: "Each \(_what) is in the text, verbatim and in the same order."
	rule:        "containsInOrder(input.text, output.\(_list))"
}

// A pattern, with the backticks that a rule needs around it.
_letterOrDigit: #"`[\p{L}\p{N}]`"#

_sentiment: "positive" | "negative" | "neutral"

// The reason to give under `unchecked` for a sentiment.
_sentimentUnchecked: "Code can tell that it is one of the three labels, but not that it is the right one."
