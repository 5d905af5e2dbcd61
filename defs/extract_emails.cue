package defs

commands: extract_emails: {
	description: "List the e-mail addresses in a text, in order and once each, " +
		"without the brackets or punctuation around them."
	trust: "auto-verified"
	input: text: string
	output: emails: [...string]

	run: expr: "{emails: uniq(emails(input.text))}"

	verify: {
		// East Asian texts may write the @ and the dot at full width.
		shape: {
			description: "Each address is a name, an @ and a domain with a dot."
			rule:        #"all(output.emails, # matches `^[^\s@＠]+[@＠][^\s@＠.．]+[.．][^\s@＠]+$`)"#
		}
		in_the_text: #InTextInOrder & {_list: "emails", _what: "address"}
		exact: #Exact & {_of: "extract_emails"}
	}

	examples: [
		{
			input: text: "Write to <kai@example.org>, or to lena+hr@example.net."
			output: emails: ["kai@example.org", "lena+hr@example.net"]
			rejects: [{emails: ["kai@example.org"]}, {emails: ["kai@example.com"]}, {emails: ["kai"]}]
		},
		{input: text: "Load logo@2x.png and ask @kai.", output: emails: []},
	]
}
