package examples

// The paths that a diff changes.
_paths: #"map(findGroups(input.diff, `(?:^|\n)\+\+\+ b/(\S+)`), #[1])"#

// A subject such as "fix(auth): expire a token". Its summary starts in lower case and ends without a full stop.
_conventional: #"^(?:feat|fix|docs|refactor|test|chore)(?:\([\w-]+\))?!?: \p{Ll}.*[^.]$"#

commands: commit_message: {
	description: "Write a Conventional Commits message for a diff."
	input: diff: string
	output: {
		subject: string
		body:    string
	}

	require: is_a_diff: {
		rule:     "len(\(_paths)) > 0"
		feedback: "give the output of git diff"
	}

	run: model: prompt: "Write a commit message for the diff: a subject such as `fix(scope): do this`, " +
		"and a body that says why. Put names from the code in backticks."

	verify: {
		conventional: {
			rule:     "len(output.subject) <= 72 && output.subject matches `\(_conventional)`"
			feedback: "write the subject as type(scope): summary, in at most 72 characters and with no full stop"
		}
		scope_is_changed: {
			rule:     #"all(findGroups(output.subject, `^\w+\(([\w-]+)\)`), grounded(#[1], \#(_paths)))"#
			feedback: "take the scope from the changed paths: {{ \(_paths) }}"
		}
		// A URL cannot be wrapped, so its line may be longer.
		wrapped: #"output.body != "" && all(lines(output.body), len(#) <= 72 || urls(#) != [])"#
		// Whatever stands between backticks must be in the diff. \x60 is a backtick, which would end the pattern.
		real_names: #"all(findGroups(output.subject + " " + output.body, `\x60([^\x60]+)\x60`), input.diff contains #[1])"#
	}

	examples: [{
		input: diff: """
			--- a/auth/token.go
			+++ b/auth/token.go
			-	return now.After(t.Expiry)
			+	return !now.Before(t.Expiry)
			"""
		output: {
			subject: "fix(auth): expire a token at its deadline"
			body:    "A token was still valid at the instant of `t.Expiry`."
		}
		rejects: [
			{subject: "fix(billing): expire a token at its deadline", body: "It was late."},
			{subject: "fix(auth): expire a token at its deadline", body: "It was late at `t.Deadline`."},
		]
	}]
}
