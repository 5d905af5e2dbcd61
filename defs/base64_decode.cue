package defs

commands: base64_decode: {
	description: "Decode base64, standard or URL-safe, to text. Padding and line breaks are ignored. " +
		"Bytes that are not UTF-8 text fail."
	trust: "auto-verified"
	input: encoded: string
	output: text:   string

	run: expr: "{text: fromBase64(input.encoded)}"

	verify: round_trip: {
		description: "Encoding the text gives the input again, apart from padding, white space and the alphabet."
		rule: #"""
			let bare = replaceAll(input.encoded, `[\s\u0085=]+`, "");
			let standard = bare | replace("-", "+") | replace("_", "/");
			trim(toBase64(output.text), "=") == standard
			"""#
		feedback: "the text does not encode to the input; its last characters may be cut off or damaged"
	}

	examples: [
		{input: encoded: "aMOpbGxvPw==", output: text: "héllo?", rejects: [{text: "hello?"}]},
		{input: encoded: "fn5-\nfg", output: text: "~~~~"},
		{input: encoded: "/9j/4A==", fails: true},
	]
}
