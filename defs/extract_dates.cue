package defs

import "time"

commands: extract_dates: {
	description: "List the whole dates that a text states, as YYYY-MM-DD. " +
		"A date without a year or a day, or a relative one such as tomorrow, is left out."
	trust: "auto-verified"
	input: text: string
	output: dates: [...time.Format("2006-01-02")]

	run: model: prompt: "List each calendar date that the text states, as YYYY-MM-DD, in order and once each. " +
		"Give both ends of a range, and not the days between.\n" +
		"Leave out a date whose day or year its sentence does not give, and relative dates such as \"next Friday\"."

	verify: {
		in_the_text: {
			description: "Each date is in the text. For an ambiguous one such as 03/04/2025, either reading passes."
			rule:        "grounded(output.dates, input.text)"
		}
		one_reading: {
			description: "No date of the text is listed in two readings."
			rule:        "datesReadTwice(output.dates, input.text) == []"
			feedback:    "give one reading of each of {{ take(datesReadTwice(output.dates, input.text), 10) }}"
		}
		none_missing: {
			description: "No whole date that the text plainly states is missing."
			rule:        "datesNotIn(input.text, output.dates) == []"
			feedback:    "the list lacks {{ take(datesNotIn(input.text, output.dates), 10) }}"
		}
	}

	examples: [
		{
			input: text: "Opened on 9 June 2021, shut 3-4 May 2024, and rebuilt in 2025."
			output: dates: ["2021-06-09", "2024-05-03", "2024-05-04"]
			rejects: [
				{dates: ["2021-06-09", "2024-05-04"]},
				{dates: ["2021-06-09", "2024-05-03", "2024-05-04", "2025-01-01"]},
			]
		},
		{
			input: text: "Due 03/04/2025."
			output: dates: ["2025-03-04"]
			rejects: [{dates: ["2025-03-04", "2025-04-03"]}]
		},
		{input: text: "See you on Friday.", output: dates: []},
	]
}
