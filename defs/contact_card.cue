package defs

commands: contact_card: {
	description: "Make a contact card of a text: an id, the name, the e-mail address and the phone number as digits. " +
		"A field is null when the text does not have it."
	trust: "auto-verified"
	input: text: string
	output: {
		// The name as a slug.
		id:    string | null
		name:  string | null
		email: string | null
		phone: string | null
	}

	run: {
		// A step that its `when` skips has no output, so the result reads it with `?.`.
		steps: [
			{as: "contact", command: "extract_contact", input: "input"},
			{
				as:      "phone"
				command: "normalize_phone"
				when:    "steps.contact.phone != nil"
				input:   "{phone: steps.contact.phone}"
			},
			{
				as:      "id"
				command: "slugify"
				when:    "steps.contact.name != nil"
				input:   "{text: steps.contact.name}"
			},
		]
		result: """
			{
				id: steps.id?.slug,
				name: steps.contact.name,
				email: steps.contact.email,
				phone: steps.phone?.normalized,
			}
			"""
	}

	verify: {
		from_the_text: {
			description: "The name, the e-mail address and the phone number pass the rules of extract_contact."
			rule: """
				satisfies("extract_contact", input, {name: output.name, email: output.email, phone: output.phone})
				"""
		}
		id_of_name: {
			description: "The id is the slug of the name."
			rule:        #"output.id == (output.name == nil ? nil : recompute("slugify", {text: output.name}).slug)"#
		}
		digits_only: {
			description: "The phone number is an optional + followed by digits."
			rule:        #"output.phone == nil || output.phone matches `^\+?\d+$`"#
		}
	}

	examples: [{
		input: text: "Ask Zoé Haddad (zoe@example.org, +1 415-555-0132)."
		output: {id: "zoe-haddad", name: "Zoé Haddad", email: "zoe@example.org", phone: "+14155550132"}
		rejects: [{id: "zoe-haddad", name: "Zoé Haddad", email: "zoe@example.org", phone: "+1 415-555-0132"}]
	}, {
		input: text: "Ann Lee, Tel. 0049 (0)30 5550173"
		output: {id: "ann-lee", name: "Ann Lee", email: null, phone: "0049305550173"}
	}]
}
