package defs

commands: base64_encode: {
	description: "Encode a text's UTF-8 bytes as standard, padded base64."
	trust:       "auto-verified"
	input: text:     string
	output: encoded: string

	run: expr: "{encoded: toBase64(input.text)}"

	verify: {
		round_trip: {
			description: "Decoding the answer gives the input again."
			rule:        "fromBase64(output.encoded) == input.text"
		}
		exact: #Exact & {_of: "base64_encode"}
	}

	examples: [{
		input: text:     "héllo?"
		output: encoded: "aMOpbGxvPw=="
		rejects: [{encoded: "aGVsbG8/"}, {encoded: "aMOpbGxvPw"}]
	}]
}
