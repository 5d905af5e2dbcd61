package defs

// The model reads a text of up to this many characters whole, and of a longer one the passages that best fit.
_mostRead:     80000
_passagesRead: "map(passages(input.text, input.question, \(_mostRead)), .text)"

// Finding nothing in some passages does not show that the document has nothing.
_nothingFound: #"(len(input.text) <= \#(_mostRead) ? "not in the document" : "not in the passages read")"#

// A quote alone may mislead, so the checker reads it with the sentences around it.
_claimContexts: #"""
	fromPairs(map(output.claims, let claim = .text;
		["excerpts_" + string(#index + 1), uniq(map(.quotes, findQuote(.text, input.text, claim)?.context))]))
	"""#

commands: answer_question: {
	description: "Answer a question from a document of any length, as claims with checked quotes and their pages, " +
		"or say that the answer is not in it."
	trust: "auto-verified"
	input: {
		text:     document
		question: string
	}
	output: {
		// The answer. There are none if the text does not give it.
		claims: [...{
			// One sentence.
			text: string
			quotes: [...{
				// The document's own words.
				text: string
				// Code works them out.
				pages: [...int] | *[]
			}] & list.MinItems(1)
		}]
		// Code works it out. The last is for a text that is too long to be read whole.
		outcome: *"answered" | "not in the document" | "not in the passages read"
	}

	require: {
		has_text: #HasText
		has_question: {
			description: "The question is not blank."
			rule:        #"trim(input.question) != """#
			feedback:    "the question is blank"
		}
	}

	run: {
		model: prompt: """
			Answer the question from the document alone, as a few short claims in the language of the question.
			For each claim, copy the sentences or rows that support it as quotes, exactly and in their own language.
			Every figure of a claim must be in its quotes, so calculate nothing.
			Give no claims if the document does not answer the question.

			The document, or passages of it, as JSON:
			{{ \(_passagesRead) }}
			"""
		result: """
			{
				claims: map(reply.claims, let claim = .text;
					{text: claim, quotes: map(.quotes, ({text: .text, pages: findQuote(.text, input.text, claim)?.pages ?? []}))}),
				outcome: reply.claims != [] ? "answered" : \(_nothingFound)
			}
			"""
	}

	verify: {
		quoted: {
			description: "Each quote is in the text, and leaves out no negation."
			rule:        "all(output.claims, let claim = .text; all(.quotes, quoted(.text, input.text, claim)))"
		}
		on_its_pages: {
			description: "Each quote has the pages on which it stands."
			rule: #"""
				all(output.claims, let claim = .text;
					all(.quotes, .pages == (findQuote(.text, input.text, claim)?.pages ?? .pages)))
				"""#
		}
		nothing_added: {
			description: "A claim has no figure, date or link that its quotes lack."
			rule: #"""
				all(output.claims, let quotes = map(.quotes, .text);
					words(.text) != [] && numbersNotIn(.text, quotes) == [] && datesNotIn(.text, quotes) == []
						&& grounded(urls(.text), quotes))
				"""#
		}
		the_outcome: {
			description: "The outcome says whether there are claims, and if not, how much was read."
			rule:        #"output.outcome == (output.claims != [] ? "answered" : \#(_nothingFound))"#
		}
		supported: {
			description: "The checker finds each claim in its own quotes, read with the sentences around them."
			supported:   #"map(output.claims, ({claim: .text, according_to: "excerpts_" + string(#index + 1)}))"#
			by:          _claimContexts
		}
		answers_it: {
			description: "The checker finds that the claims answer the question, or else that what was read does not."
			supported: #"""
				let answer = output.outcome == "answered" ? join(map(output.claims, .text), " ") : nil;
				fromPairs([["answer to the question: " + input.question, answer]])
				"""#
			by: "output.claims == [] ? \(_passagesRead) : \(_claimContexts)"
		}
	}

	examples: [{
		input: {
			text: "Returns are free for 30 days. The warranty lasts twenty-four\nPage 1\n" +
				"\fTerms of sale\nmonths from delivery. It does not cover batteries.\nPage 2"
			question: "How long is the warranty?"
		}
		let warranty = {text: "The warranty lasts twenty-four months", pages: [1, 2]}
		output: {claims: [{text: "The warranty lasts 24 months.", quotes: [warranty]}], outcome: "answered"}
		rejects: [
			{claims: [{text: "The warranty lasts 30 months.", quotes: [warranty]}]},
			{claims: [{text: "It covers batteries.", quotes: [{text: "It does ... cover batteries", pages: [2]}]}]},
			{claims: [{text: "Returns are free.", quotes: [{text: "Returns are free", pages: [2]}]}]},
		]
	}, {
		input: {text: "Returns are free for 30 days.", question: "Who pays for repairs?"}
		output: {claims: [], outcome: "not in the document"}
		rejects: [{claims: [], outcome: "answered"}]
	}]
}
