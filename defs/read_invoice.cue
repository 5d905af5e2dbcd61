package defs

// Labels in the commonest languages. An invoice in another is held to its rows and its arithmetic all the same.
_totalLabels: #"""
	["total", "amount due", "balance due", "to pay", "payable", "summe", "gesamt", "gesamtbetrag", "gesamtsumme",
		"rechnungsbetrag", "endbetrag", "brutto", "zu zahlen", "ttc", "à payer", "a pagar", "totale", "totaal",
		"te betalen", "att betala", "razem", "do zapłaty", "итого", "всего", "к оплате", "合計", "合计", "請求金額", "합계"]
	"""#
_taxLabels: #"""
	["tax", "vat", "gst", "hst", "sst", "mwst", "ust", "umsatzsteuer", "tva", "iva", "btw", "moms", "ндс", "消費税"]
	"""#
_sumOrPayment: #"`^((sub|grand|sous)?\W?total[e]?|(zwischen)?summe|totaal|итого|合計|小計|"# +
	#"cash|change|bar|rückgeld|espèces|rendu|efectivo|cambio|contanti|resto)\P{L}*$`"#

commands: read_invoice: {
	description: "Read an invoice or a receipt: its seller, number, date and currency, its lines, and totals that " +
		"add up. What is not printed is null."
	trust: "auto-verified"
	input: text: string
	output: {
		// The name of the business that sold, as it is printed.
		seller: string | null
		// The number of the invoice or receipt.
		number: string | null
		// The date of issue.
		date: time.Format("2006-01-02") | null
		// The ISO 4217 code of the currency whose sign, name or code is printed.
		currency: =~"^[A-Z]{3}$" | null
		// What was sold, in the printed order.
		lines: [...#InvoiceLine]
		// The sum before tax or other adjustments, if one is printed.
		subtotal: #Amount | null
		// The rows that lead from the lines to the total, and any tax that the lines include.
		adjustments: [...#Adjustment]
		// The sum of the taxes among the adjustments. Code works it out.
		tax: #Amount | *null
		// What the invoice comes to, after tax and rounding and before any payment.
		total: #Amount
	}

	require: has_text: #HasText

	run: {
		model: prompt: "Read the invoice or receipt. Copy names and figures as they are printed, even where they " +
			"were misread. Use null for what is not printed, and calculate nothing.\n" +
			"The amounts of the lines and of the adjustments, apart from included_tax, must add up to the total. " +
			"So a tax is included_tax if the lines' amounts hold it already, and a discount that they hold already " +
			"is left out. Give each tax once. Leave out sums, payments and change, and any adjustment of zero " +
			"that is no tax."
		result: #"""
			let taxes = filter(reply.adjustments, .kind endsWith "tax");
			merge(reply, {tax: taxes == [] ? nil : sum(taxes, .amount)})
			"""#
	}

	verify: {
		in_the_text: {
			description: "The seller, number, date and currency are in the text."
			rule: #"""
				grounded([output.seller, output.number, output.date], input.text)
					&& (output.currency == nil || inCurrency(output.currency, input.text))
				"""#
		}
		lines_as_printed: {
			description: "Each line is one row of the text, and they are in its order."
			rule:        #"inRows(output.lines, ["description", "quantity", "unit_price", "amount"], input.text)"#
		}
		adjustments_as_printed: {
			description: "Each adjustment is in the row or the column of its label, and none is given twice."
			rule: #"""
				all(output.adjustments, inRows(#, ["label", "amount"], input.text) || under(.amount, .label, input.text))
					&& repeated(filter(output.adjustments, .kind endsWith "tax")) == []
				"""#
		}
		no_sums_or_payments: {
			description: "No line or adjustment is a total, a payment or change."
			rule: """
				none(concat(map(output.lines, .description), map(output.adjustments, .label)),
					lower(#) matches \(_sumOrPayment))
				"""
			feedback: "a total, a payment or change is neither a line nor an adjustment"
		}
		adds_up: {
			description: "The lines and adjustments add up to the total, to within the cents that a till rounds away."
			rule: #"""
				let reached = sum(output.lines, .amount) + sum(filter(output.adjustments, .kind != "included_tax"), .amount);
				let slack = none(output.adjustments, .kind == "rounding") ? 0.02 : grounded(reached, input.text) ? 0 : 0.01;
				abs(reached - output.total) <= slack
					|| fail("the lines and adjustments add up to " + string(reached) + ", and not to the total")
				"""#
		}
		kinds_fit: {
			description: "A discount lowers the total, a charge raises it, and a rounding or an included tax is a small part."
			rule: #"""
				all(output.adjustments,
					.kind == "discount" ? .amount * output.total <= 0
						: .kind == "rounding" ? abs(.amount) < max(1, abs(output.total) / 20)
						: .amount * output.total >= 0 && (.kind != "included_tax" || abs(.amount) <= abs(output.total) / 2))
				"""#
			feedback: "an adjustment's amount does not fit its kind; a discount is negative"
		}
		the_subtotal: {
			description: "The subtotal is printed, and is a sum on the way from the lines to the total, with or without tax."
			rule: #"""
				let subtotal = output.subtotal;
				let goods = sum(output.lines, .amount);
				let discounts = sum(filter(output.adjustments, .kind == "discount"), .amount);
				let charges = sum(filter(output.adjustments, .kind == "charge"), .amount);
				let included = sum(filter(output.adjustments, .kind == "included_tax"), .amount);
				let added = sum(filter(output.adjustments, .kind == "tax"), .amount);
				subtotal == nil || grounded(output.subtotal, input.text)
					&& any([goods, goods + discounts, goods + charges, goods + discounts + charges],
						min(abs(# - subtotal), abs(# - included - subtotal), abs(# + added - subtotal)) <= 0.02)
				"""#
			feedback: "the subtotal must be printed, and be what the lines add up to"
		}
		the_tax: {
			description: "The tax is the sum of the taxes among the adjustments."
			rule: #"""
				let taxes = filter(output.adjustments, .kind endsWith "tax");
				output.tax == (taxes == [] ? nil : sum(taxes, .amount))
				"""#
		}
		the_total: {
			description: "The total stands under a total's label, if the text has one, and no printed tax is still to be added."
			rule:        """
				let totals = \(_totalLabels);
				let taxes = \(_taxLabels);
				(under(output.total, totals, input.text)
					|| grounded(output.total, input.text) && all(totals, valuesUnder(#, input.text) == []))
					&& none(uniq(numbers(input.text)),
						# > 0 && # < output.total / 2 && under(output.total + #, totals, input.text) && under(#, taxes, input.text))
				"""
			feedback:    "the total is the one that is printed as such, after tax"
		}
		// Code cannot know which name is the seller's, which date is that of issue, or what a row means.
		as_meant: {
			description: "The checker finds each value in that role, and none for a field that is null."
			supported: #"""
				{seller: output.seller, invoice_or_receipt_number: output.number, date_of_issue: output.date,
					printed_currency_as_iso_code: output.currency, sum_of_taxes: output.tax, final_total: output.total}
				"""#
			by: "input.text"
		}
		rows_as_meant: {
			description: "The checker finds that each line is something sold, and each adjustment is of its kind."
			supported:   "concat(output.lines, output.adjustments)"
			by:          "input.text"
		}
	}

	examples: [{
		input: text: """
			Holzwerk Brandt GmbH
			Rechnung Nr. R-2041 vom 14.03.2026
			Regalbrett Eiche   4   25,00   100,00
			Montage            2   40,00    80,00
			Zwischensumme                  180,00
			Rabatt                          18,00
			Versand                          8,00
			MwSt. 19 %                      32,30
			Gesamtbetrag                   202,30 €
			"""
		output: {
			seller:   "Holzwerk Brandt GmbH"
			number:   "R-2041"
			date:     "2026-03-14"
			currency: "EUR"
			lines: [
				{description: "Regalbrett Eiche", quantity: 4, unit_price: 25, amount: 100},
				{description: "Montage", quantity: 2, unit_price: 40, amount: 80},
			]
			subtotal: 180
			adjustments: [
				{kind: "discount", label: "Rabatt", amount: -18},
				{kind: "charge", label: "Versand", amount: 8},
				{kind: "tax", label: "MwSt. 19 %", amount: 32.3},
			]
			tax:   32.3
			total: 202.3
		}
	}, {
		input: text: """
			FERN HARDWARE
			WOOD GLUE 250ML
			2 X 4.51 9.02
			SANDPAPER
			1 X 1.60 1.60
			ROUNDING 0.02
			TOTAL 10.60
			CASH 20.00
			CHANGE 9.40
			INCL. GST 6% 0.60
			"""
		let blank = {seller: "Fern Hardware", number: null, date: null, currency: null, subtotal: null, tax: 0.6}
		let glue = {description: "Wood glue 250ml", quantity: 2, unit_price: 4.51, amount: 9.02}
		let paper = {description: "Sandpaper", quantity: 1, unit_price: 1.6, amount: 1.6}
		let rounding = {kind: "rounding", label: "Rounding", amount: -0.02}
		let gst = {kind: "included_tax", label: "GST 6%", amount: 0.6}
		output: blank & {lines: [glue, paper], adjustments: [rounding, gst], total: 10.6}
		rejects: [
			// The cash as the total, with the change to make up the difference.
			blank & {lines: [glue, paper], adjustments: [rounding, gst, {kind: "charge", label: "Change", amount: 9.4}], total: 20},
			// Each item with the figures of the other.
			blank & {
				lines: [
					{description: "Wood glue 250ml", quantity: 1, unit_price: 1.6, amount: 1.6},
					{description: "Sandpaper", quantity: 2, unit_price: 4.51, amount: 9.02},
				]
				adjustments: [rounding, gst]
				total: 10.6
			},
		]
	}]
}

// The field `number` would hide the type of that name.
#Amount: number

#InvoiceLine: {
	description: string
	quantity:    number | null
	unit_price:  number | null
	// For the whole line. It is negative for a return or a voucher.
	amount: number
}

#Adjustment: {
	// A charge is such as shipping, service or a tip. A tax is added to the lines; an included_tax is within them.
	kind: "discount" | "charge" | "tax" | "included_tax" | "rounding"
	// The words that are printed beside the amount.
	label: string
	// Negative if it lowers the total, even if it is printed without a sign.
	amount: number
}
