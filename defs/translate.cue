package defs

_translation: {
	// What a model adds unasked: a note such as "(Note: polite)", or an opening such as "Here is the translation".
	noteWord:        #"[Nn]ote|Nota|Hinweis|Anmerkung|Remarque|N\.?B\.?"#
	translationWord: "[Tt]ranslation|[Tt]raduction|[Tt]raducción|Übersetzung"
	note:            #"(?:^|[\s(\[])(?:\#(noteWord)|\#(translationWord)) ?:"#
	preamble:        #"^(?:Sure|Here is|Here's)\b.{0,60}[Tt]ranslat"#

	// The end of a sentence at the end of a text, perhaps within a quote or a bracket.
	finalStop:   #"[.!?。！？؟।…]["'”’»」)]*$"#
	midSentence: #"[\p{L}\p{M}\p{N},]$"#
	// These scripts need not mark where a sentence ends.
	unmarked: #"[\u0E00-\u0FFF]"#

	// A product's or a flight's code, such as XR200 or A-320, and a name after an English title.
	code:   #"(?<![A-Za-z0-9])[A-Z]{1,5}-?[0-9]+[A-Z0-9]*(?![A-Za-z0-9])"#
	office: "President|Vice|Prime|Speaker|Chair|Secretary|Mayor|Ambassador"
	person: #"\b(?:Mr|Mrs|Ms|Dr|Prof|Professor)\.? (?!\#(office))((?:\p{Lu}\p{Ll}+ ?){1,3})"#
	// A word with a capital within a sentence, and a letter beyond the Latin script.
	capitalised: #"(?<=\p{L}\.? )\p{Lu}\p{Ll}+"#
	otherScript: #"[\u0370-\u1DFF\u3040-\uD7FF]"#

	// The two texts without their placeholders, whose letters and digits are no part of any language.
	wordings: "let text = trim(wording(input.text)); let translation = trim(wording(output.translation));"
}

commands: translate: {
	description: "Translate a text into a target language. Numbers, addresses and placeholders are kept."
	trust:       "auto-verified"
	input: {
		text: string
		// A language's name or tag, such as French or pt-BR.
		target_language: string & !=""
	}
	output: translation: string

	require: has_text: #HasText

	run: model: prompt: "Translate the whole text into the target language, " +
		"and give the translation alone, with no notes.\n" +
		"Keep numbers, URLs, e-mail addresses, markup and placeholders such as {name} or %s as they are, " +
		"and convert no units."

	verify: {
		not_empty: {
			description: "The translation is not blank, and it has words if the text has any."
			rule:        """
				trim(output.translation) != ""
					&& (output.translation matches \(_letterOrDigit) || input.text not matches \(_letterOrDigit))
				"""
			feedback:    "the translation is empty"
		}
		// A text with a colon may have a note of its own, which the translation must keep.
		nothing_added: {
			description: "The translation has no note or preamble, and is at most 5 times as long as the text, plus 20 " +
					"characters. A Chinese, Japanese or Korean character of the text counts as two or three."
			rule:     """
				\(_translation.wordings)
				let addsNote = output.translation matches `\(_translation.note)|\(_translation.preamble)`
					&& input.text not matches `[:：]`;
				len(translation) <= 5 * latinLength(text) + 20 && !addsNote
				"""
			feedback: "give the translation alone, with nothing added"
		}
		// Good translations differ widely in length, and short ones most of all. So the limit is low, and leaves out the
		// first few characters; it is higher only if there is another sign of a cut. One sentence fewer is a strong sign
		// only among a few.
		not_cut_short: {
			description: "The translation is not much shorter than is usual for its language. The limit is stricter " +
					"if it has fewer sentences than the text or stops within one."
			rule:     """
				\(_translation.wordings)
				let usual = expectedLength(text, input.target_language);
				let given = len(sentences(text));
				let hasFewer = len(sentences(translation)) < given;
				let breaksOff = text matches `\(_translation.finalStop)`
					&& translation matches `\(_translation.midSentence)`;
				let shortest = !hasFewer && !breaksOff ? 0.7 * (usual - 28)
					: translation matches `\(_translation.unmarked)` || given > 4 ? 0.75 * (usual - 12)
					: hasFewer ? 0.97 * (usual - 15)
					: 0.9 * (usual - 10);
				latinLength(translation) >= shortest
				"""
			feedback: "the translation is cut short; translate the whole text, sentence by sentence"
		}
		not_a_copy: {
			description: "Neither the translation nor an ICU branch of it is a copy, unless that seems to be in " +
				"the target language already, or has only names and figures."
			rule: """
				\(_translation.wordings)
				let copies = words(fold(translation)) == words(fold(text)) ? [text] : [];
				all(concat(copies, copiedBranches(output.translation, input.text, input.target_language)),
					languageFit(#, input.target_language) in ["evident", "possible"])
				"""
			feedback: "this is a copy of the text, or has a branch that is; translate it into {{ input.target_language }}"
		}
		right_language: {
			description: "The translation is in the script of the target language, " +
					"and its words are not plainly those of another language."
			rule:     #"languageFit(wording(output.translation), input.target_language) != "excluded""#
			feedback: "the translation is not in {{ input.target_language }}"
		}
		// A date may be written in a way that code cannot read, so only a date that is lost and another that is new fail.
		numbers_kept: {
			description: "No number is lost or added, and no date is replaced by another. Their spelling may change, and " +
				"a measure may be converted."
			rule: """
				\(_translation.wordings)
				let lost = numbersNotIn(text, translation);
				let newDates = datesNotIn(text, translation) == [] ? [] : datesNotIn(translation, text);
				let added = concat(numbersNotIn(translation, text), newDates);
				lost == [] && added == [] || fail("keep every number and date; " +
					"the text's " + toJSON(lost) + " are lost, and " + toJSON(added) + " are new")
				"""
		}
		// Short codes are often translated, as Q3 is T3 in French. So only a code whose figure is gone counts as changed,
		// or a long one that has other letters.
		codes_kept: {
			description: "No code such as XR200 is lost, or replaced by another."
			rule: """
				\(_translation.wordings)
				let before = map(findAll(normalize(text), `\(_translation.code)`), replace(#, "-", ""));
				let after = map(findAll(normalize(translation), `\(_translation.code)`), replace(#, "-", ""));
				let figures = findAll(asciiDigits(normalize(translation)), `[0-9]+`);
				let replaced = without(after, before) != [];
				let changed = filter(without(before, after), {
					let figure = findAll(#, `[0-9]+`)[0];
					let isLong = len(figure) > 2 && figure not matches `^(?:19|20)..$`;
					figure in figures ? replaced && isLong : replaced || isLong
				});
				changed == [] || fail("keep the code " + changed[0])
				"""
		}
		// Places and bodies have other names in other languages, and some languages respell every name.
		names_kept: {
			description: "A person whom the text names with a title, such as Mr or Dr, is not replaced by another name. " +
				"A language that respells names is not checked."
			rule: """
				let spelling = lower(transliterate(output.translation));
				let lost = filter(take(uniq(map(findGroups(input.text, `\(_translation.person)`), #[1])), 20),
					none(words(#), spelling contains cut(lower(transliterate(#)), 3)));
				let newNames = without(findAll(output.translation, `\(_translation.capitalised)`), words(input.text));
				let respells = output.translation matches `\(_translation.otherScript)`
					|| any(languageCodes(input.target_language), # in ["az", "bs", "lt", "lv", "sq", "sr", "tk", "uz"]);
				lost == [] || newNames == [] || respells || fail("keep the name " + trim(lost[0]))
				"""
		}
		// A sign may become a word, as $ may become "dollars", so a sign that is only lost or only new passes.
		same_currency: {
			description: "No currency sign is replaced by another."
			rule: #"""
				let before = findAll(normalize(input.text), `\p{Sc}`);
				let after = findAll(normalize(output.translation), `\p{Sc}`);
				without(before, after) == [] || without(after, before) == []
				"""#
			feedback: "keep the text's currencies"
		}
		addresses_kept: {
			description: "The translation has the same URLs and e-mail addresses as the text."
			rule: """
				grounded(concat(urls(input.text), emails(input.text)), output.translation)
					&& grounded(concat(urls(output.translation), emails(output.translation)), input.text)
				"""
			feedback: "keep exactly these addresses: {{ concat(urls(input.text), emails(input.text)) }}"
		}
		placeholders_kept: {
			description: "The translation has the same placeholders, tags and ICU keywords as the text, " +
				"and each verb of printf gets the same argument."
			rule: "keepsPlaceholders(output.translation, input.text, input.target_language)"
		}
		// The checker is asked about both of these in one request.
		supported: {
			description: "The checker finds words of the text that support each sentence of the translation."
			supported:   "output.translation"
			by:          "input.text"
		}
		complete: {
			description: "The checker finds words of the translation that support each sentence of the text."
			supported:   "input.text"
			by:          "output.translation"
		}
	}

	examples: [
		{
			input: {
				text:            "Hi {name}, your 2 parcels weigh 1,250.5 g. You can track them at https://example.org/t."
				target_language: "German"
			}
			output: translation: """
				Hallo {name}, Ihre zwei Pakete wiegen 1.250,5 g. Sie können sie unter https://example.org/t verfolgen.
				"""
			rejects: [
				// The placeholder is changed.
				{translation: """
					Hallo {Name}, Ihre zwei Pakete wiegen 1.250,5 g. Sie können sie unter https://example.org/t verfolgen.
					"""},
				// Two has become three.
				{translation: """
					Hallo {name}, Ihre drei Pakete wiegen 1.250,5 g. Sie können sie unter https://example.org/t verfolgen.
					"""},
				// The URL is cut.
				{translation: """
					Hallo {name}, Ihre zwei Pakete wiegen 1.250,5 g. Sie können sie unter https://example.org verfolgen.
					"""},
				// Nothing is translated.
				{translation: "Hi {name}, your 2 parcels weigh 1,250.5 g. You can track them at https://example.org/t."},
			]
		},
		{
			input: {text: "It costs $5.", target_language: "French"}
			output: translation: "Cela coûte 5 $."
			rejects: [{translation: "Cela coûte 5 €."}]
		},
		{
			input: {text: "Dr Okafor has recalled the XR200 pump.", target_language: "French"}
			output: translation: "Le Dr Okafor a rappelé la pompe XR200."
			rejects: [
				{translation: "Le Dr Okafor a rappelé la pompe XR350."},
				{translation: "Le Dr Martin a rappelé la pompe XR200."},
			]
		},
		{
			input: {text: "Delete {n, plural, one {the file} other {# files}}?", target_language: "Polish"}
			output: translation: "Usunąć {n, plural, one {plik} few {# pliki} many {# plików} other {# pliku}}?"
			rejects: [
				{translation: "Usunąć {n, plural, jeden {plik} inne {# pliku}}?"},
				{translation: "Usunąć {n, plural, one {the file} other {# files}}?"},
			]
		},
		{
			input: {text: "Thank you", target_language: "ja"}
			output: translation: "ありがとうございます"
			rejects: [{translation: "Спасибо"}, {translation: "ありがとうございます (Note: polite)"}]
		},
	]
}
