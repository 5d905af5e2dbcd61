package examples

#Money: number

commands: read_receipt: {
	description: "Read the lines of a receipt. They must add up to its total."
	input: text: string
	output: {
		shop: string
		lines: [...{
			item:  string
			count: int & >=1
			// For the whole line; negative for a discount.
			amount: #Money
		}]
		total: #Money
	}

	run: model: prompt: "Read every line of the receipt, with any tax or discount as a line of its own."

	verify: {
		from_the_text: "grounded([output.shop, output.total], input.text)"
		// A receipt prints no count for a single item, so a count of 1 passes if the amount is the only number.
		lines_as_printed: {
			rule: """
				all(output.lines,
					let line = #;
					any(lines(input.text),
						grounded([line.item, line.amount], #)
							&& (grounded(line.count, #) || line.count == 1 && len(numbers(#)) == 1)))
				"""
			feedback: "take each item, count and amount from one line of the receipt"
		}
		adds_up: {
			rule:     "sum(output.lines, .amount) == output.total"
			feedback: "the lines add up to {{ toFixed(sum(output.lines, .amount), 2) }}, and not to the total"
		}
	}

	examples: [{
		input: text: """
			Fern Café
			2 x Flat white   7,80
			Scone            3,10
			Voucher         -1,00
			TOTAL            9,90
			"""
		output: {
			shop: "Fern Café"
			lines: [
				{item: "Flat white", count: 2, amount: 7.8},
				{item: "Scone", count: 1, amount: 3.1},
				{item: "Voucher", count: 1, amount: -1},
			]
			total: 9.9
		}
	}]
}
