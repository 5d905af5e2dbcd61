package examples

#Money: number

commands: read_receipt: {
	description: "Read the lines of a receipt. They must add up to its total."
	input: text: string
	output: {
		shop: string
		lines: [...{
			item:  string
			// 1 if none is printed. It may be a weight.
			count: number & >0
			// For the whole line; negative for a discount.
			amount: #Money
		}]
		total: #Money
	}

	run: model: prompt: "Read every line of the receipt, with each item as it is printed. " +
		"A discount, a rounding, or a tax that the prices do not include is a line of its own."

	verify: {
		from_the_text: "grounded([output.shop, output.total], input.text)"
		the_total:     "fitsLabels({total: output.total}, input.text)"
		// A name may go on below its amount, so it is then placed by its first word.
		// A discount may be printed without its sign.
		// A receipt prints no count for a single item, so 1 passes unless the line has another, as in "2 x".
		lines_as_printed: {
			rule: #"""
				let counted = filter(lines(input.text), # matches `^\s*[2-9] |(^|\s)([2-9]|[1-9]\d) ?[xX×@] `);
				all(output.lines,
					let wrapped = !grounded(.item, input.text);
					let name = wrapped ? first(words(.item)) ?? "" : .item;
					(!wrapped || together(uniq(words(.item)), input.text, 4))
						&& (together([name, .amount], input.text) || .amount < 0 && together([name, -.amount], input.text))
						&& (.count == 1 && !together([name, .amount], counted, 1)
							|| together([name, .count, .amount], input.text)))
				"""#
			feedback: "take each item, count and amount from one row of the receipt"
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
	}, {
		input: text: """
			FERN HARDWARE
			WOOD GLUE 250ML
			2 X 4.50 9.00
			DISCOUNT 1.00
			TOTAL 8.00
			CASH 9.00
			"""
		output: {
			shop: "Fern Hardware"
			lines: [{item: "Wood glue 250ml", count: 2, amount: 9}, {item: "Discount", count: 1, amount: -1}]
			total: 8
		}
		rejects: [{shop: "Fern Hardware", lines: [{item: "Wood glue 250ml", count: 2, amount: 9}], total: 9}]
	}]
}
