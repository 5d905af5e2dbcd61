package defs

_redaction: {
	// The arguments that say what was redacted, and how.
	of: #"input.text, output.redacted, "[REDACTED]", input.kinds"#

	// A rule that nothing of some kinds is left. Its feedback says where, and never quotes what was to be hidden.
	#NoneLeft: {
		_kinds: string
		let left = "filter(unredacted(\(of)), .kind in \(_kinds))"
		description: string
		rule:        "\(left) == []"
		feedback:    #"replace all of the {{ \#(left) | map(.kind + " at " + .place) | join("; and of the ") }}"#
	}

	// How the prompt names each kind.
	wording: """
		{
			email: "e-mail address", phone: "phone number", card: "payment card number", iban: "IBAN",
			ssn: "social security number", secret: "password, key or token",
			name: "person's name", address: "postal address",
		}
		"""
}

commands: redact_pii: {
	description: "Replace the personal data in a text with [REDACTED], and change nothing else: e-mail addresses, " +
		"phone, card and social security numbers, IBANs and secrets, and on request names and postal addresses."
	trust: "auto-verified"
	input: {
		text: string
		// What to hide.
		kinds: [..."email" | "phone" | "card" | "iban" | "ssn" | "secret" | "name" | "address"] |
			*["email", "phone", "card", "iban", "ssn", "secret"]
	}
	output: redacted: string

	require: has_kinds: {description: "There is at least one kind to hide.", rule: "input.kinds != []"}

	run: {
		model: prompt: "The kinds of data to hide are {{ input.kinds }}.\n" +
			"Copy the text exactly, but replace each " +
			"{{ let wording = \(_redaction.wording); map(uniq(input.kinds), wording[#]) | join(', ') }}, " +
			"whole, with [REDACTED].\n" +
			"A phone number includes its +, country code and brackets. " +
			"Leave {{ 'name' in input.kinds ? '' : 'names, ' }}dates, amounts, order numbers and all else as they are."

		// Models change line ends and quotes, so only the places of the marks are taken from the reply.
		result: #"{redacted: carryMarks(input.text, reply.redacted, "[REDACTED]", input.kinds)}"#
	}

	verify: {
		no_address_left: _redaction.#NoneLeft & {
			_kinds:      #"["email"]"#
			description: "No e-mail address is left, even in part. One that is spelled out in words may remain."
		}
		no_number_left: _redaction.#NoneLeft & {
			_kinds: #"["phone", "card", "iban", "ssn"]"#
			description: "No phone number, card number, IBAN or social security number is left that its check digits, " +
				"its layout or the words around it show to be one. Bare digits with no such words may remain."
		}
		no_secret_left: _redaction.#NoneLeft & {
			_kinds: #"["secret"]"#
			description: "No key of a well-known shape is left, and no value that is named as a password, key or token. " +
				"A password that reads as an ordinary word of its sentence may remain."
		}
		only_those_replaced: {
			description: "Each [REDACTED] stands for one whole item of the given kinds, or for what has the shape of a " +
				"name or a postal address if those are given. The rest is unchanged, apart from white space at either end."
			rule: "onlyRedacted(\(_redaction.of))"
		}

		// Code cannot find names and postal addresses. An empty field has the checker confirm that there is none.
		no_name_left: {
			description: "If names are to be hidden, the checker finds none in the answer."
			when:        #""name" in input.kinds"#
			supported:   #"{"name of any person, apart from [REDACTED]": nil}"#
			by:          "output.redacted"
			feedback:    "a person's name is left; replace each, whole"
		}
		no_postal_address_left: {
			description: "If postal addresses are to be hidden, the checker finds none in the answer."
			when:        #""address" in input.kinds"#
			supported:   #"{"street address or postcode of anyone, apart from [REDACTED]": nil}"#
			by:          "output.redacted"
			feedback:    "a postal address is left; replace each, whole"
		}
		only_names_and_addresses: {
			let hidden = "hiddenByShape(\(_redaction.of))"
			description: "The checker confirms that what was hidden for its shape alone is a name or a postal address."
			when:        "\(hidden) != []"
			supported:   """
				let hidden = \(hidden);
				"address" not in input.kinds ? {"name of one or more people, or a part of one": hidden}
					: "name" not in input.kinds ? {"postal address, or a part of one": hidden}
					: {"name of one or more people, or postal address, or a part of either": hidden}
				"""
			by:          "input.text"
			feedback: "a [REDACTED] hides words that are not of the given kinds; " +
				"leave products, firms, days and other words with capitals as they are"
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
	}, {
		input: text:      "Card 4111 1111 1111 1111 failed. My password is hunter2."
		output: redacted: "Card [REDACTED] failed. My password is [REDACTED]."
		rejects: [
			{redacted: "Card [REDACTED] 1111 failed. My password is [REDACTED]."},
			{redacted: "Card [REDACTED] failed. My password is hunter2."},
		]
	}, {
		input: {text: "Send it to Mira Okafor, at 12 Elm St, and do not ring.", kinds: ["name", "address"]}
		output: redacted: "Send it to [REDACTED], at [REDACTED], and do not ring."
		rejects: [{redacted: "Send it to [REDACTED], at [REDACTED]."}]
	}, {
		input: {text: "Hello", kinds: []}
		fails: true
	}]
}
