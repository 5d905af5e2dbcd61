// The format of Conductor's definitions. Use it beside them:
//
//	cue vet -c=false schema.cue defs/*.cue
//	cue vet schema.cue defs/*.yaml

commands?: close({[=~"^[a-z][a-z0-9_]{0,63}$" & !~"__"]: #ConductorCommand})

// The supervisor's gates.
gates?: [string]: close({
	on!: "dispatch" | "review" | "tool" | "report" | "verdict"
	// A rule over the facts of that moment.
	rule!: string | bool
	// What the agent is told when the rule is false. It may hold {{ expressions }}.
	feedback?:    string
	description?: string
	examples?: [...close({facts!: _, passes!: bool})]
})

#ConductorCommand: {
	// What the calling model reads.
	description!: string
	// Object schemas. In YAML and JSON a field is a CUE type in a string, or a JSON Schema.
	input!:  _
	output!: _
	run!:    #ConductorBody
	// Rules over input and output. There must be at least one.
	verify!: [string]: #ConductorRule
	// Rules over input alone, checked before anything runs.
	require?: [string]: #ConductorRule
	// Tried in order: a command's name, an inline body, or "freeform".
	fallbacks?: [...string | #ConductorBody | {run!: #ConductorBody}]
	examples?: [...{
		input!: _
		// A right answer.
		output?: _
		// Wrong answers, which must be refused.
		rejects?: [...]
		// The input must be refused, or the body must fail on it.
		fails?: bool
		// Show this example to the model.
		shot?: bool
		// What a tool gives: its text, or its structured result.
		reply?: _
	}]
	// An output field to the reason why code cannot check it.
	unchecked?: [string]: string
	// It changes the world, so it needs approval and is never retried. The default is true for a tool.
	effectful?: bool
	trust?: "unverified" | "auto-verified" | "human-approved" | "human-verified"
}

// Exactly one of expr, model, steps and tool.
#ConductorBody: {
	// An expression over input that gives the output.
	expr?: string
	steps?: [...{
		as!:      string
		command!: string
		// Expressions over input and steps.<as>, and with each over item and index.
		input!: string
		when?:  string | bool
		each?:  string
		// A failure makes the step nil.
		optional?: bool
	}]
	// A provider's tool, as <provider>__<tool>, and an expression that gives its arguments.
	tool?:  string
	input?: string
	// An expression that makes the output of the steps, or of the tool's or the model's reply.
	result?: string
	model?: {
		prompt!:      string
		system?:      string
		name?:        string
		maxAttempts?: int & >=1 & <=10
		// A duration, such as "90s".
		timeout?: string
		// These are sent where the back end takes them.
		images?:      bool
		temperature?: number & >=0 & <=2
		seed?:        int & >=0 & <=2147483647
		effort?:      "low" | "medium" | "high" | "xhigh" | "max"
	}
}

#ConductorRule: string | bool | {
	rule!: string | bool
	// What the model is told when the rule is false. It may hold {{ expressions }}.
	feedback?:    string
	description?: string
} | {
	// Criteria that a model is asked about, once the other rules have passed.
	judge!: string
	// The output fields that the criteria vouch for.
	covers?: [...string]
	model?:       string
	description?: string
} | {
	// An expression that gives prose or fields. The checker must find words of the source for each statement in it.
	supported!: string
	// An expression that gives the source.
	by!:          string
	when?:        string
	feedback?:    string
	description?: string
}
