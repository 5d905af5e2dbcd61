package defs

// Labels in the commonest languages. An invoice in another is held to its rows and its arithmetic all the same.
_totalLabels: #"""
	["total", "amount due", "balance due", "to pay", "payable", "summe", "gesamt", "gesamtbetrag", "gesamtsumme",
		"rechnungsbetrag", "endbetrag", "zahlbetrag", "brutto", "zu zahlen", "ttc", "à payer", "a pagar", "totale",
		"totaal", "te betalen", "att betala", "razem", "do zapłaty", "итого", "всего", "к оплате",
		"合計", "合计", "請求金額", "합계"]
	"""#
_taxLabels: #"""
	["tax", "vat", "gst", "hst", "sst", "mwst", "ust", "zzgl mwst", "zzgl ust", "umsatzsteuer", "tva", "iva", "btw",
		"moms", "ндс", "消費税"]
	"""#
_chargeLabels: #"""
	["shipping", "delivery", "freight", "postage", "handling", "service charge", "surcharge", "fee", "versand",
		"versandkosten", "porto", "livraison", "frais de port", "envío", "spedizione", "verzendkosten", "доставка", "送料"]
	"""#
_numberLabels: #"""
	["invoice no", "invoice number", "receipt no", "receipt number", "rechnungsnummer", "invoice", "receipt", "rechnung",
		"facture", "factura", "fattura", "factuur", "number", "no", "nr"]
	"""#
_discountLabels: #"["discount", "rabatt", "remise", "descuento", "sconto", "korting", "скидка", "値引"]"#
_subtotalLabels: #"["subtotal", "zwischensumme", "sous-total", "subtotale", "subtotaal", "小計", "小计"]"#
_cashLabels:     #"["cash", "tendered", "bar", "gegeben", "espèces", "efectivo", "contanti", "наличными", "お預り"]"#

// For each sort of label, an expression for the amounts that are printed under it.
_printed: {
	for sort, labels in {
		totals: _totalLabels, subtotals: _subtotalLabels, taxes: _taxLabels, charges: _chargeLabels
		discounts: _discountLabels
	} {
		(sort): "uniq(flatten(map(\(labels), map(valuesUnder(#, input.text), numbers(#)))))"
	}
}

// Patterns for the whole label of a sum or a payment, and for a figure that is plainly money.
_sumOrPayment: #"`^((sub|grand|sous)?\W?totale?|(zwischen)?summe|totaal|итого|合計|小計|"# +
	#"cash|(cash )?change( due)?|rückgeld|espèces|rendu|efectivo|cambio|contanti|resto)[\s:]*$`"#
_anAmount: #"`\d[.,]\d\d(?![.,]?\d)|\p{Sc} ?\d|\d ?\p{Sc}`"#

// Patterns for words in the label of a payment, and for those that make it something else.
_payment: #"`\b(paid|(pre)?payments?|prepaid|deposit|advance|retainer|anzahlung|bezahlt|acompte|anticipo|acconto|"# +
	#"aanbetaling)\b|аванс|оплачено`"#
_noPayment: #"`discount|refund|return|bottle|skonto|rabatt`"#

// For each kind of adjustment, an expression for the sum of its amounts.
_sumOf: {
	for kind in ["discount", "charge", "tax", "included_tax", "rounding"] {
		(kind): #"sum(filter(output.adjustments, .kind == "\#(kind)"), .amount)"#
	}
}

// What the adjustments add to the lines.
_adjusted: #"sum(filter(output.adjustments, .kind != "included_tax"), .amount)"#

// The sum of the taxes among the adjustments of the reply or the output, or nil if there are none.
_taxOf: {
	for answer in ["reply", "output"] {
		(answer): """
			(let taxes = filter(\(answer).adjustments, .kind endsWith "tax"); taxes == [] ? nil : sum(taxes, .amount))
			"""
	}
}

// What the lines come to. Where none is printed, that is what the total leaves for them.
_goods: "(output.lines != [] ? sum(output.lines, .amount) : output.total - \(_adjusted))"

commands: read_invoice: {
	description: "Read an invoice or a receipt: its seller, number, date and currency, its lines, and totals that " +
		"add up. What is not printed is null."
	trust: "auto-verified"
	input: text: document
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
		result: "merge(reply, {tax: \(_taxOf.reply)})"
	}

	verify: {
		// A number may be in the text twice, so its label comes first: that is the place for the evidence.
		in_the_text: {
			description: "The seller, number and date are in the text."
			rule:        """
				let advice = " is not in the text; copy it as it is printed, or give null";
				let has_number = under(output.number, \(_numberLabels), input.text) || grounded(output.number, input.text);
				(grounded(output.seller, input.text) || fail("the seller" + advice))
					&& (has_number || fail("the number" + advice))
					&& (grounded(output.date, input.text) || fail("the date" + advice))
				"""
		}
		the_currency: {
			description: "The text has the currency's code, sign or name."
			rule:        "output.currency == nil || inCurrency(output.currency, input.text)"
			feedback:    "the text has no code or sign of that currency; give null if none is printed, or if it was misread"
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
		before_any_payment: {
			description: "No payment is taken off a printed total."
			rule:        """
				let rows = concat(output.adjustments, map(output.lines, ({label: .description, amount: .amount})));
				let deductions = filter(rows, .amount * output.total <= 0 && .amount != 0);
				let payments = filter(deductions, lower(.label) matches \(_payment) && !(lower(.label) matches \(_noPayment)));
				payments == [] || !under(output.total - sum(payments, .amount), \(_totalLabels), input.text)
				"""
			feedback:    "leave out a deposit or another payment, and give the total before it"
		}
		// Amounts that were rounded one by one may be two cents off. Elsewhere a cent is a digit that OCR has misread.
		adds_up: {
			description: "The lines and adjustments add up to the total, to within two cents if amounts were rounded."
			rule:        """
				let reached = \(_goods) + \(_adjusted);
				let rounding = \(_sumOf.rounding);
				let was_rounded = any(output.adjustments, .kind != "included_tax" && .amount != 0)
					|| any(output.lines, let cents = (.quantity ?? 1) * (.unit_price ?? 0) * 100; cents != round(cents))
					|| output.total * 20 == round(output.total * 20);
				let rounds_wrongly = rounding != 0 && (grounded(reached, input.text) || reached - 2 * rounding == output.total);
				abs(reached - output.total) <= (was_rounded && !rounds_wrongly ? 0.02 : 0)
					|| fail("the lines and adjustments add up to " + string(reached) + ", and not to the total")
				"""
		}
		kinds_fit: {
			description: "A discount lowers the total, a charge raises it, and a rounding or an included tax is a small part."
			rule: #"""
				all(output.adjustments,
					.kind in ["discount", "withholding"] ? .amount * output.total <= 0
						: .kind == "rounding" ? abs(.amount) < max(1, abs(output.total) / 20)
						: .amount * output.total >= 0 && (.kind != "included_tax" || abs(.amount) <= abs(output.total) / 2))
				"""#
			feedback: "an adjustment's amount does not fit its kind; a discount is negative"
		}
		the_subtotal: {
			description: "The subtotal is printed as such, and is a sum on the way from the lines to the total."
			rule:        """
				let goods = \(_goods);
				let discounts = \(_sumOf.discount);
				let charges = \(_sumOf.charge);
				let included = \(_sumOf.included_tax);
				let added = \(_sumOf.tax);
				let stages = [goods, goods + discounts, goods + charges, goods + discounts + charges, output.total];
				let sums = flatten(map(stages, [#, # - included, # + added]));
				let labelled = filter(\(_printed.subtotals), let printed = #; any(sums, abs(# - printed) <= 0.02));
				let given = output.subtotal ?? 0;
				let is_on_the_way = any(sums, abs(# - given) <= 0.02) && grounded(output.subtotal, input.text);
				let is_labelled = under(output.subtotal, \(_subtotalLabels), input.text);
				let is_net = included != 0 && any(stages, abs(# - included - given) <= 0.02);
				let is_only_the_total = given == output.total && abs(\(_adjusted)) > 0.02;
				let may_lack_label = is_net || (labelled == [] && !is_only_the_total);
				output.subtotal == nil
					? !under(goods, \(_subtotalLabels), input.text)
					: is_on_the_way && (is_labelled || may_lack_label)
				"""
			feedback:    "give the printed subtotal that the lines add up to, or null if there is none or it was misread"
		}
		the_tax: {
			description: "The tax is the sum of the taxes among the adjustments."
			rule:        "output.tax == \(_taxOf.output)"
		}
		// Its label may be misread, or in another language. It must then be no sum on the way, and not the cash.
		the_total: {
			description: "The total is printed as such."
			rule:        """
				let totals = \(_printed.totals);
				let rounding = abs(\(_sumOf.rounding));
				let is_on_the_way = output.total == sum(output.lines, .amount) && any(totals, # > output.total);
				let differs = totals != [] && none(totals, abs(# - output.total) <= rounding);
				let is_the_cash = differs && under(output.total, \(_cashLabels), input.text);
				let may_lack_label = !is_on_the_way && !is_the_cash;
				under(output.total, \(_totalLabels), input.text) || (may_lack_label && grounded(output.total, input.text))
				"""
			feedback:    "the total must be the one that is printed as such"
		}
		// Without this, the sum before tax would pass as the total, since the lines add up to it.
		// The other total may be rounded. If the answer has no tax at all, its label may also be misread.
		nothing_left_out: {
			description: "No printed tax, charge or discount that the answer leaves out leads to another total."
			rule:        """
				let sign = output.total < 0 ? -1 : 1;
				let counted = map(filter(output.adjustments, .kind != "included_tax"), abs(.amount));
				let listed = concat(counted, map(output.lines, abs(.amount)));
				let taxes = filter(without(map(\(_printed.taxes), abs(#)), counted), # > 0.1 && # < abs(output.total) / 2);
				let charges = without(map(\(_printed.charges), abs(#)), listed);
				let discounts = without(map(\(_printed.discounts), abs(#)), listed);
				let left_out = concat(taxes, charges, map(filter(discounts, # < abs(output.total) / 2), -#));
				let steps = filter(concat(left_out, [sum(left_out)]), abs(#) > 0.1);
				let reached = flatten(map(steps, let exact = output.total + sign * #; map(-4..4, exact + # / 100)));
				let other_totals = without(reached, map(output.lines, .amount));
				let with_tax = output.tax == nil ? map(taxes, output.total + sign * #) : [];
				none(other_totals, grounded(#, input.text) && under(#, \(_totalLabels), input.text))
					&& none(with_tax, grounded(#, input.text) && !under(#, \(_cashLabels), input.text))
				"""
			feedback:    "give each tax, charge and discount that leads to the final total, and give that total"
		}
		// A slip from a taxi or a card reader has no lines: its few amounts start with a sum.
		lines_not_left_out: {
			description: "There are lines, unless the text prints none."
			rule:        """
				let rows = filter(lines(input.text), # matches \(_anAmount));
				let sums = concat(\(_totalLabels), \(_subtotalLabels), ["amount", "betrag", "montant", "importe"]);
				output.lines != [] || len(rows) <= 6 && any(sums, grounded(#, first(rows) ?? input.text))
				"""
			feedback:    "give each line that is printed"
		}
		// Code cannot know which name is the seller's, which date is that of issue, or what a row means.
		as_meant: {
			description: "The checker finds each value in that role, and none for a field that is null."
			supported: #"""
				let subtotal = output.subtotal == nil ? {} : {subtotal: output.subtotal};
				merge({seller: output.seller, invoice_or_receipt_number: output.number, date_of_issue: output.date,
					printed_currency_as_iso_code: output.currency, sum_of_taxes: output.tax, final_total: output.total}, subtotal)
				"""#
			by: "input.text"
		}
		adjustments_as_meant: {
			description: "The checker finds that each adjustment is of its kind."
			supported:   "output.adjustments"
			by:          "input.text"
		}
		lines_as_meant: {
			description: "The checker finds that each line is something sold, or else that the text has none."
			supported:   "{things_sold_with_their_own_amounts: output.lines}"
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
		let change = {kind: "charge", label: "Change", amount: 9.4}
		output: blank & {lines: [glue, paper], adjustments: [rounding, gst], total: 10.6}
		rejects: [
			// The cash as the total, with the change to make up the difference.
			blank & {lines: [glue, paper], adjustments: [rounding, gst, change], total: 20},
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
	}, {
		input: text: "Repair 100.00\nTotal net 100.00\nVAT 20% 20.00\nTotal 120.00\nDeposit paid 50.00\nBalance due 70.00"
		let blank = {seller: null, number: null, date: null, currency: null, subtotal: 100}
		let repair = {description: "Repair", quantity: null, unit_price: null, amount: 100}
		let vat = {kind: "tax", label: "VAT", amount: 20}
		let deposit = {kind: "discount", label: "Deposit paid", amount: -50}
		output: blank & {lines: [repair], adjustments: [vat], tax: 20, total: 120}
		rejects: [
			blank & {lines: [repair], adjustments: [], total: 100},
			blank & {lines: [repair], adjustments: [vat, deposit], tax: 20, total: 70},
			blank & {lines: [], adjustments: [vat], tax: 20, total: 120},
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
	// A withholding is a tax that the buyer keeps back.
	kind: "discount" | "charge" | "tax" | "included_tax" | "withholding" | "rounding"
	// The words that are printed beside the amount.
	label: string
	// Negative if it lowers the total, even if it is printed without a sign.
	amount: number
}
