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
		lines_as_printed: {
			rule: #"""
				all(output.lines,
					let wrapped = !grounded(.item, input.text);
					let name = wrapped ? first(words(.item)) ?? "" : .item;
					(!wrapped || together(uniq(words(.item)), input.text, 4))
						&& (together([name, .amount], input.text) || .amount < 0 && together([name, -.amount], input.text))
						&& (.count == 1 || together([name, .count], input.text, 3)))
				"""#
			feedback: "take each item, count and amount from one row of the receipt"
		}
		// The likes of "2 x", "0,652 kg x" and "x2" are counts, unless they are part of an item's name.
		counts_kept: {
			rule: #"""
				let counts = uniq(map(output.lines, .count));
				let names = map(output.lines, .item);
				all(uniq(findAll(input.text, `\d[\d.,]* ?(\p{L}{1,3} )?[xX×@] \S+| [xX×]\d+ `)),
					let printed = #;
					any(counts, grounded(#, printed)) || grounded(printed, names))
				"""#
			feedback: "give each line the count or weight that is printed for it"
		}
		total_is_no_line: {
			rule: #"""
				none(output.lines, lower(.item) matches `^(sub|grand)?\W?total\W*$`)
					&& count(lines(input.text), grounded(output.total, #)) > count(output.lines, .amount == output.total)
				"""#
			feedback: "the total has a row of its own, and neither it nor a subtotal is one of the lines"
		}
		adds_up: {
			rule:     "sum(output.lines, .amount) == output.total"
			feedback: "the lines add up to {{ toFixed(sum(output.lines, .amount), 2) }}, and not to the total"
		}
		// Code cannot know what a row means, such as whether SUMME is an item or the total.
		as_meant: {
			supported: #"""
				{shop: output.shop, total: output.total, lines: map(output.lines,
					"A row that is no total or payment has " + .item + " for " + string(.amount)
						+ (.count == 1 ? ", with no count or weight other than 1" : ", with the count or weight " + string(.count)))}
				"""#
			by: "input.text"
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
		rejects: [
			{shop: "Fern Hardware", lines: [{item: "Wood glue 250ml", count: 2, amount: 9}], total: 9},
			{shop: "Fern Hardware", lines: [{item: "Total", count: 1, amount: 8}], total: 8},
		]
	}, {
		input: text: """
			Farn Markt
			BANANE 1,29 B
			 0,652 kg x 1,98 EUR/kg
			MILCH 3,5% 2,38 B
			 2 Stk x 1,19
			SUMME EUR 3,67
			"""
		output: {
			shop: "Farn Markt"
			lines: [{item: "BANANE", count: 0.652, amount: 1.29}, {item: "MILCH 3,5%", count: 2, amount: 2.38}]
			total: 3.67
		}
		rejects: [
			{shop: "Farn Markt", lines: [{item: "BANANE", count: 0.652, amount: 1.29}], total: 1.29},
			{shop: "Farn Markt", lines: [{item: "BANANE", count: 1, amount: 1.29}, {item: "MILCH", count: 1, amount: 2.38}], total: 3.67},
		]
	}]
}
