commands: count: {
	description: "Read a count."
	input: text: string
	output: n:   int
	run: model: prompt: "Read the count."
	require?: has_text: "input.text != ''"
	verify: {
		small:     "output.n < 100"
		_positive: "output.n > 0"
	}
}
