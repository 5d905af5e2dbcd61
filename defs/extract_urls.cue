package defs

commands: extract_urls: {
	description: "List the http and https URLs in a text, in order and once each, " +
		"without the brackets or punctuation around them."
	trust: "auto-verified"
	input: text: string
	output: urls: [...string]

	run: expr: "{urls: uniq(urls(input.text))}"

	verify: {
		shape: {
			description: "Each URL starts with http:// or https:// and has no white space."
			rule:        #"all(output.urls, # matches `^[Hh][Tt][Tt][Pp][Ss]?://[^\s<>"]+$`)"#
		}
		in_the_text: #InTextInOrder & {_list: "urls", _what: "URL"}
		exact: #Exact & {_of: "extract_urls"}
	}

	examples: [
		{
			input: text: "See [the guide](https://example.org/a_(b)), or http://example.net."
			output: urls: ["https://example.org/a_(b)", "http://example.net"]
			rejects: [
				{urls: ["https://example.org/a_(b)", "http://example.net."]},
				{urls: ["https://example.org/a_(b)", "http://example.com"]},
				{urls: ["example.net"]},
			]
		},
		{input: text: "No link here.", output: urls: []},
	]
}
