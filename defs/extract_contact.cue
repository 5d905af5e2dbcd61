package defs

// Addresses that belong to a desk, and so name no person.
_roles: "sales|support|info|billing|contact|help|hello|admin|office|team|service|services|press|careers|jobs|accounts|mail|orders|customer|legal|security|marketing|the"

commands: extract_contact: {
	description: "Read one person's name, e-mail address and phone number from a text. A field is null when the text does not have it."
	trust:       "auto-verified"
	input: text: string
	output: {
		name:  string | null
		email: string | null
		phone: string | null
	}

	// Told what code has found, a small model no longer gives null for it.
	run: model: prompt: """
		Read the contact's name, e-mail address and phone number from the text. Copy each as it is written, and use null for what the text does not give.
		The text has these e-mail addresses: {{ take(emails(input.text), 20) }}
		and these phone numbers: {{ take(phones(input.text), 20) }}
		"""

	verify: {
		name_shape: {
			description: "The name has letters, and no digits, address or more than eight words. That it is a person's name is not checked."
			rule:        #"output.name == nil || output.name matches `\p{L}` && output.name not matches `[\p{Nd}@<>:]` && len(tokens(output.name)) <= 8"#
			feedback:    "give the person's name alone, or null"
		}
		name_in_text: {
			description: "The name is in the text as whole words: in a row, as `Last, First`, or with an initial or a label between its parts."
			rule: ##"""
				let parts = tokens(replace(output.name ?? "", ",", " "));
				let between = `(?:[._]| \p{L}\.? | ["(]\p{L}+[")] |[,;]? [\p{L} ]{0,12}n(?:ame|om) ?: ?|,? )`;
				output.name == nil || grounded(output.name, input.text) || len(parts) > 1 && grounded(map(parts, trim(#, ".")), input.text)
					&& any(0..len(parts) - 1, fold(input.text) matches `(?<!\p{L})` + join(map(concat(parts[#:], parts[:#]), escapePattern(fold(#))), between) + `(?!\p{L})`)
				"""##
			feedback: "the name {{ toJSON(output.name) }} is not in the text; copy it as it is written, or give null"
		}
		email_in_text: {
			description: "The address is one of the text's, whole."
			rule:        "output.email == nil || emails(output.email) == [output.email] && grounded(output.email, input.text)"
			feedback:    "{{ toJSON(output.email) }} is not an e-mail address of the text; copy one whole, or give null"
		}
		phone_in_text: {
			description: "The number has the digits of one that may be a phone number of the text, and not a date or an order number."
			rule: #"""
				output.phone == nil || countAll(output.phone, `\p{Nd}`) >= 5 && grounded(output.phone, input.text)
					&& (countAll(output.phone, `\p{Nd}`) < 7 && phones(input.text) == [] && (output.phone matches `\p{L}{3}` || input.text matches `[Tt][EeÉé][Ll]|[Pp]hone|[Cc]all|電話|电话`)
						|| grounded(output.phone, map(phones(input.text, "possible"), "tel " + #)))
				"""#
			feedback: "{{ toJSON(output.phone) }} is not a phone number of the text; copy one whole, or give null"
		}
		email_found: {
			description: "The address is not null if the text has one. Whose it is, when there are several, is not checked."
			rule:        "output.email != nil || emails(input.text) == []"
			feedback:    "the text has the e-mail address {{ first(emails(input.text)) }}; give the contact's"
		}
		phone_found: {
			description: "The number is not null if the text plainly has one that is not marked as a fax."
			rule:        #"output.phone != nil || len(phones(input.text)) <= countAll(input.text, `\b(?:[Ff]ax|FAX)\b`)"#
			feedback:    "the text has the phone number {{ first(phones(input.text)) }}; give the contact's"
		}
		name_found: {
			description: "The name is not null if the text introduces one, or has two capitalised words of which one is in its e-mail address."
			rule:        #"""
				let logins = emails(input.text) | map(nameParts(fold(split(#, "@")[0]))) | flatten() | filter(# not matches `^(?:\#(_roles))$`);
				output.name != nil
					|| input.text not matches `(?:(?:^|[\r\n]|[Ff]ull |[Mm]y )[Nn]ame(?: is|:)|\b(?:Mr|Mrs|Ms)\.?) \p{Lu}\p{L}|(?:氏名|姓名)[:：]\s*\p{L}`
					&& none(findGroups(input.text, `(?<![\p{L}@.])(?=(\p{Lu}\p{L}{1,30}) (\p{Lu}\p{L}{1,30}))`), fold(#[1]) in logins || fold(#[1][:1] + #[2]) in logins)
				"""#
			feedback:    "the text names a person; give the name"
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
		{input: text: "Berg, Jonas: +46 70 123 45 67", output: {name: "Jonas Berg", email: null, phone: "+46701234567"}},
		{shot: true, input: text: "The form was signed by Ines Duarte.", output: {name: "Ines Duarte", email: null, phone: null}},
		{input: text: "The office is closed.", output: {name: null, email: null, phone: null}},
	]
}
