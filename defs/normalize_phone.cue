package defs

// What may stand around a phone number. These patterns see a folded text, so they need no capitals.
_phone: {
	// Quotes, brackets and symbols such as ☎ before it, and punctuation after it.
	wrapping: #"^[\s"'<\[\p{So}]+|[\s"'>\].,;]+$"#

	// Any words with a colon, as in "Head office:", or a known word without one, as in "Tel. 030".
	labelWord: "tel|tél|telephone|telefon|phone|ph|mobile|mob|cell|fax|call|тел|電話|电话"
	label:     #"^(?:\p{L}[\p{L}\p{M} .]*:/*|(?:\#(labelWord))(?:\.| |(?=[+(\d])))\s*"#

	// "(mobile)" or "(w)" after it.
	lineKind: #" ?\((?:mobile|mob|cell|work|home|office|direct|main|fax|[mwho])\)$"#

	// An extension follows a word, as in "ext. 9", or a dialling pause after ten digits, as in "4155550132,,9".
	extensionWord:  "extension|extn?|ex|x|#|int|poste|anexo|ramal|durchwahl|доб|内線|分机|转"
	extensionLabel: #"(?:[ ,;(]{1,3}|(?<=\d{3})|-(?=e))(?:\#(extensionWord))[.:=-]? ?"#
	pause:          #"(?<=(?:\d\D{0,3}){10})[,;]{1,3}"#
	extension:      #"(?:\#(extensionLabel)|\#(pause))\d{1,6}[#)]?$"#

	// A tel: link may give the first digits apart, as in "tel:555-0132;phone-context=+1-415". Groups 1 and 2 are the parts.
	context:   #"^([\d(][^;]*)(?:;[^;]*)*?;phone-context=(\+[^;]*).*"#
	parameter: #";[a-z][a-z-]*=[^;]*"#

	// Figures in brackets after a whole number may be opening hours, an extension or another ending, as in "(9-5)".
	aside: #"(?:\d\D*){6}\([^()]*\)$|(?:\d\D*){9}\("#

	// A spreadsheet writes a number as "4155550132.0".
	zeroDecimals: #"(?<=^\+?\d{7,})\.00?$|(?<=^\+?\d{10,})\.0+$"#
}

commands: normalize_phone: {
	description: "Reduce one phone number to its digits, with a leading + if it has one. " +
		"An extension, a label and a trunk prefix after a country code, as in +44 (0)20, are left out. " +
		"Two numbers, letters in place of digits, or too many digits for the country code, fail."
	trust: "auto-verified"
	input: phone: string
	output: {
		// An optional + and 6 to 15 digits.
		normalized: string
	}

	// A text of over 200 characters fails, so only that much goes through the patterns. Japanese texts write a hyphen as
	// ー. A sign such as ² or ½ (\p{No}) fails too, since folding would turn it into digits.
	run: expr: #"""
		let number = cut(input.phone, 200) | fold() | replace("ー", "-") | replace("%2b", "+") | replace("%20", " ")
			| replaceAll(`\#(_phone.wrapping)`, "")
			| replaceAll(`\#(_phone.label)`, "")
			| replaceAll(`\#(_phone.context)`, "$2$1")
			| replaceAll(`\#(_phone.parameter)`, "")
			| replaceAll(`\#(_phone.lineKind)`, "")
			| replaceAll(`\#(_phone.extension)`, "")
			| replaceAll(`\#(_phone.zeroDecimals)`, "");
		let normalized = dialledDigits(number);
		let digits = trimPrefix(normalized, "+");
		let international = number matches `^[( ]*(?:\+|00|011)`;
		let tooManyDigits = len(digits) > 15 || !international && len(digits) >= 14 && number matches `(?:\d\D*){6} `;

		// A slash after an area code is layout. After a whole number, it starts a second one.
		let slashAfterNumber = international ? `^\d{9,}/` : `^\d{7,}/|^[1-9]\d{5}/\d{6}`;
		let twoNumbers = tooManyDigits || replaceAll(number, `[^\d/]+`, "") matches slashAfterNumber;
		let strayCharacters = number not matches `^[( ]*\+?[\d ()./・·•-]*$`;
		let decimal = number matches `^\+?\d{7,}\.\d$|^\d{10,}\.\d\d$`;

		if number matches `\p{L}` {
			fail("there are letters in the number; give one number, in digits")
		} else if twoNumbers || strayCharacters || decimal
			|| len(trim(input.phone)) > 200 || input.phone matches `\p{No}` {
			fail("this is not one phone number of 6 to 15 digits; give one at a time")
		} else if number matches `\#(_phone.aside)` {
			fail("there are figures in brackets after the number; give the number alone")
		} else if tooLongToDial(number) {
			fail("there are more digits than a number of that country has; give the number alone")
		} else {
			{normalized: normalized}
		}
		"""#

	verify: {
		shape: {
			description: "The number is an optional + followed by 6 to 15 digits."
			rule:        #"output.normalized matches `^\+?\d{6,15}$`"#
			feedback:    "a phone number is an optional + and 6 to 15 digits"
		}
		same_digits: {
			description: "The answer's last four digits stand together in the input."
			rule:        #"replaceAll(fold(input.phone) | replace("%20", ""), `\D+`, "") contains output.normalized[-4:]"#
			feedback:    "the digits must be those of the input, in order"
		}
		exact: #Exact & {_of: "normalize_phone"}
	}

	examples: [
		{
			input: phone:       "+1 (415) 555-0132 ext. 9"
			output: normalized: "+14155550132"
			rejects: [{normalized: "+141555501329"}, {normalized: "14155550132"}, {normalized: "+14155550123"}]
		},
		{input: phone: "Tel: +44 (0)20 7946 0958", output: normalized: "+442079460958"},
		{input: phone: "+39 06 5550 0132", output: normalized: "+390655500132"},
		{input: phone: "٠٣٠/٥٥٥٠١٧٣", output: normalized: "0305550173"},
		{input: phone: "555-0132 555-0133", fails: true},
		{input: phone: "1-800-FLOWERS", fails: true},
		{input: phone: "112", fails: true},
	]
}
