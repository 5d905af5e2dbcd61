package defs

// The phone numbers of the text that are still in the answer.
_phonesLeft: "filter(phones(output.redacted, 'possible'), # in phones(input.text))"

// The feedback here never quotes the text, which would hand back what was to be hidden.
commands: redact_pii: {
	description: "Replace each e-mail address and phone number in a text with [REDACTED], and change nothing else."
	trust:       "auto-verified"
	input: text:      string
	output: redacted: string

	run: model: prompt: "Copy the text exactly, but replace each e-mail address and each phone number, " +
		"whole, with [REDACTED].\n" +
		"A phone number includes its +, country code and brackets. " +
		"Leave names, dates, amounts, order numbers and all else as they are."

	verify: {
		no_address_left: {
			description: "No e-mail address is left. One that is spelled out in words may remain."
			rule:        "emails(output.redacted) == []"
			feedback:    "{{ len(emails(output.redacted)) }} e-mail address(es) are left; replace each"
		}
		no_number_left: {
			description: "No phone number is left that can be recognised by its layout or by the words before it. " +
					"Bare digits with no such words may remain."
			rule:     "\(_phonesLeft) == []"
			feedback: "{{ len(\(_phonesLeft)) }} phone number(s) are left; replace each"
		}
		// A mark may also take the "mailto:" or "tel:" of a link with it.
		only_those_replaced: {
			description: "Each [REDACTED] stands for one whole e-mail address or phone number. " +
				"The rest is unchanged, apart from white space at either end, so names and postal addresses stay."
			rule: #"""
				let contacts = concat(emails(input.text, "possible"), phones(input.text, "possible"));
				let hasLinks = input.text matches `mailto:|tel:`;
				let links = hasLinks ? flatten(map(contacts, ["mailto:" + #, "tel:" + #])) : [];
				onlyReplaced(trim(input.text), trim(output.redacted), "[REDACTED]", concat(contacts, links))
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
	}, {
		input: text:      "Call 5550132. The price is 15550132 yen."
		output: redacted: "Call [REDACTED]. The price is 15550132 yen."
		rejects: [{redacted: "Call [REDACTED]. The price is 1[REDACTED] yen."}]
	}]
}
