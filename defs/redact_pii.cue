package defs

// A date, or a number that is named as something else.
_plainlyNoPhone: #"\b(?:19|20)\d\d-[01]\d-[0-3]\d\b|\b(?:[Oo]rder|[Ii]nvoice|[Tt]icket)(?: number| no\.)? #?\d+(?!\W?\d)"#

// An @ in any spelling, a domain, or a spelled-out dot.
_likeAnAddress: #"@|%40|&#|[(\[{<]\s*[Aa][Tt]\s*[)\]}>]|[\p{L}\d] ?\.[a-zA-Z]{2}|\b(?:dot|DOT)\b"#

// Five digits that stand close together, or letters in place of some, as in 800-FLOWERS.
_likeANumber: #"\p{Nd}(?:[^\p{L}\p{Nd}]{0,3}\p{Nd}){4}|\d{3}\W{1,2}\p{Lu}{3}"#

// The feedback here never quotes the text, which would hand back what was to be hidden.
commands: redact_pii: {
	description: "Replace each e-mail address and phone number in a text with [REDACTED], and change nothing else."
	trust:       "auto-verified"
	input: text:      string
	output: redacted: string

	// Code answers only if nothing that it leaves could be an address or a number. All else goes to a model.
	run: expr: #"""
		let plain = concat(emails(input.text), phones(input.text)) | uniq() | sortBy(len(#), "desc");
		let redacted = reduce(plain, replace(#acc, #, "[REDACTED]"), input.text);
		let rest = replaceAll(redacted, `\#(_plainlyNoPhone)`, "x");
		let doubtful = without(concat(emails(input.text, "possible"), phones(input.text, "possible")), plain) != []
			|| normalize(rest) matches `\#(_likeAnAddress)|\#(_likeANumber)`
			|| len(numbers(rest)) > 4;
		doubtful ? fail("code cannot tell whether all that may be an address or a number is one") : {redacted: redacted}
		"""#

	fallbacks: [
		{model: prompt: """
			Copy the text exactly, but replace each e-mail address and each phone number, whole, with [REDACTED].
			A phone number includes its +, country code and brackets. Leave names, dates, amounts, order numbers and all else as they are.
			"""},
		"freeform",
	]

	verify: {
		no_address_left: {
			description: "No e-mail address is left. One that is spelled out may be."
			rule:        "emails(output.redacted) == []"
			feedback:    "{{ len(emails(output.redacted)) }} e-mail address(es) are left; replace each"
		}
		no_number_left: {
			description: "No number is left whose layout, or the words before it, show it to be a phone number. Bare digits with no such word may be."
			rule:        "none(phones(output.redacted, 'possible'), # in phones(input.text))"
			feedback:    "{{ count(phones(output.redacted, 'possible'), # in phones(input.text)) }} phone number(s) are left; replace each"
		}
		only_those_replaced: {
			description: "Each [REDACTED] stands for one whole address or number, and the rest is unchanged, white space at either end aside. Names and postal addresses stay."
			rule: #"""
				let contacts = concat(emails(input.text, "possible"), phones(input.text, "possible"));
				let linked = input.text matches `mailto:|tel:` ? flatten(map(contacts, ["mailto:" + #, "tel:" + #])) : [];
				onlyReplaced(trim(input.text), trim(output.redacted), "[REDACTED]", concat(contacts, linked))
				"""#
		}
	}

	examples: [{
		shot: true
		input: text:      "On 2026-02-11 Kai (kai@example.org, +1 415 555 0132) asked about order #7730214."
		output: redacted: "On 2026-02-11 Kai ([REDACTED], [REDACTED]) asked about order #7730214."
		rejects: [
			{redacted: "On 2026-02-11 Kai (kai@example.org, [REDACTED]) asked about order #7730214."},
			{redacted: "On 2026-02-11 Kai ([REDACTED], +1 415 555 0132) asked about order #7730214."},
			{redacted: "On 2026-02-11 Kai ([REDACTED], [REDACTED] 0132) asked about order #7730214."},
			{redacted: "On 2026-02-11 Kai ([REDACTED], [REDACTED]) asked about order #[REDACTED]."},
		]
	}]
}
