package defs

_contact: {
	// Words that show a short number to be a phone number.
	phoneWord: #"[Tt][EeÉé][Ll]|[Pp]hone|[Cc]all|電話|电话"#

	// The ways in which a text says that a name follows.
	nameLabel:    #"(?:^|[\r\n]|[Ff]ull |[Mm]y )[Nn]ame(?: is|:)"#
	title:        #"\b(?:Mr|Mrs|Ms)\.?"#
	cjkNameLabel: #"(?:氏名|姓名)[:：]"#
	introduction: #"(?:\#(nameLabel)|\#(title)) \p{Lu}\p{L}|\#(cjkNameLabel)\s*\p{L}"#

	// Two capitalised words, as groups 1 and 2. They are in a lookahead, so that one word can be in two pairs.
	capitalised: #"\p{Lu}\p{L}{1,30}"#
	wordPair:    #"(?<![\p{L}@.])(?=(\#(capitalised)) (\#(capitalised)))"#
}

commands: extract_contact: {
	description: "Read one person's name, e-mail address and phone number from a text. " +
		"A field is null when the text does not have it."
	trust: "auto-verified"
	input: text: string
	output: {
		name:  string | null
		email: string | null
		phone: string | null
	}

	// The prompt lists what code has found, since a small model may otherwise overlook it and give null.
	run: model: prompt: "Read the contact's name, e-mail address and phone number from the text. " +
		"Copy each as it is written, and use null for what the text does not give.\n" +
		"The text has these e-mail addresses: {{ take(emails(input.text), 20) }}\n" +
		"and these phone numbers: {{ take(phones(input.text), 20) }}"

	verify: {
		// These four rules refuse what is invented.
		name_shape: {
			description: "The name has letters, at most eight words, and no digits or e-mail address. " +
				"Whether it is a person's name is not checked."
			rule: #"""
				output.name == nil
					|| output.name matches `\p{L}`
					&& output.name not matches `[\p{Nd}@<>:]`
					&& len(tokens(output.name)) <= 8
				"""#
			feedback: "give the person's name alone, or null"
		}
		name_in_text: {
			description: "The name is in the text as whole words: in a row, as `Last, First`, " +
				"or with an initial or a label between its parts."
			rule: """
				output.name == nil || grounded(output.name, input.text) || (
					let parts = output.name | replace(",", " ") | tokens();
					len(parts) > 1 && grounded(map(parts, trim(#, ".")), input.text)
						&& containsName(input.text, output.name)
				)
				"""
			feedback: "the name {{ toJSON(output.name) }} is not in the text; copy it as it is written, or give null"
		}
		email_in_text: {
			description: "The e-mail address is a whole address from the text."
			rule: """
				output.email == nil || emails(output.email) == [output.email] && grounded(output.email, input.text)
				"""
			feedback: "{{ toJSON(output.email) }} is not an e-mail address of the text; copy one whole, or give null"
		}
		// phones() finds few numbers of under seven digits, so such a number passes if a word marks it. Each candidate
		// gets "tel " before it, so that grounded compares it as a phone number, whatever its layout.
		phone_in_text: {
			description: "The phone number has the digits of a number in the text that may be a phone number, " +
					"and not those of a date or an order number."
			rule:     #"""
				output.phone == nil || (
					let digits = countAll(output.phone, `\p{Nd}`);
					let shortAndMarked = digits < 7 && phones(input.text) == []
						&& (output.phone matches `\p{L}{3}` || input.text matches `\#(_contact.phoneWord)`);
					let candidates = phones(input.text, "possible") | map("tel " + #);
					digits >= 5 && grounded(output.phone, input.text)
						&& (shortAndMarked || grounded(output.phone, candidates))
				)
				"""#
			feedback: "{{ toJSON(output.phone) }} is not a phone number of the text; copy one whole, or give null"
		}

		// An answer of nulls would pass all of those, so these three refuse what is left out.
		email_found: {
			description: "The e-mail address is not null if the text has one. If it has several, " +
					"whether the right one was chosen is not checked."
			rule:     "output.email != nil || emails(input.text) == []"
			feedback: "the text has the e-mail address {{ first(emails(input.text)) }}; give the contact's"
		}
		phone_found: {
			description: "The phone number is not null if the text plainly has one that is not marked as a fax."
			rule:        #"output.phone != nil || len(phones(input.text)) <= countAll(input.text, `\b(?:[Ff]ax|FAX)\b`)"#
			feedback:    "the text has the phone number {{ first(phones(input.text)) }}; give the contact's"
		}
		// "Noor Haddad" is a person if the text also has noor@ or nhaddad@. "Sales Team" beside sales@ is not.
		name_found: {
			description: "The name is not null if the text introduces one, as in `My name is`, " +
					"or if two capitalised words in it match one of its e-mail addresses."
			rule:     #"""
				output.name != nil || input.text not matches `\#(_contact.introduction)` && (
					let notPeople = [
						"sales", "support", "info", "billing", "contact", "help", "hello", "admin", "office", "team",
						"service", "services", "press", "careers", "jobs", "accounts", "mail", "orders", "customer",
						"legal", "security", "marketing", "the",
					];
					let mailboxes = emails(input.text) | map(split(#, "@")[0]);
					let logins = mailboxes | map(nameParts(fold(#))) | flatten() | without(notPeople);
					let pairs = findGroups(input.text, `\#(_contact.wordPair)`);
					none(pairs,
						let given = #[1];
						let family = #[2];
						fold(given) in logins || fold(given[:1] + family) in logins)
				)
				"""#
			feedback: "the text names a person; give the name"
		}
	}

	examples: [
		{
			shot: true
			input: text: "Ask Noor Haddad (noor@example.org, 415-555-0132) about order 7730214."
			output: {name: "Noor Haddad", email: "noor@example.org", phone: "415-555-0132"}
			rejects: [
				{name: "Noor Hadad", email: "noor@example.org", phone: "415-555-0132"},
				{name: "Noor Haddad", email: "oor@example.org", phone: "415-555-0132"},
				{name: "Noor Haddad", email: "noor@example.org", phone: "555-0132"},
				{name: "Noor Haddad", email: "noor@example.org", phone: "7730214"},
				{name: "noor@example.org", email: "noor@example.org", phone: "415-555-0132"},
			]
		},
		{
			input: text: "Berg, Jonas: +46 70 123 45 67"
			output: {name: "Jonas Berg", email: null, phone: "+46701234567"}
		},
		{
			shot: true
			input: text: "The form was signed by Ines Duarte."
			output: {name: "Ines Duarte", email: null, phone: null}
		},
		{
			input: text: "The office is closed."
			output: {name: null, email: null, phone: null}
		},
	]
}
