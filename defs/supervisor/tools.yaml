# The gates on a tool call, before it runs. They are asked on every call, so most test the role first and stop there.
gates:
  only_reads:
    on: tool
    description: The orchestrator and analysts change no file, and run only programs that are known to only read.
    rule: |-
      agent.role not in ["orchestrator", "analyst"]
        || call.writes == [] && all(call.commands, .reads) && call.tool not in ["Workflow", "EnterWorktree"]
    feedback: >-
      An {{ agent.role }} only reads, and this may change something: {{
        let lines = call.commands | filter(!.reads) | map(.line);
        let tool = call.commands == [] ? [call.tool] : [];
        concat(call.writes, lines, tool) | join("; ")
      }}. {{
        agent.role == "orchestrator"
          ? "Dispatch a conductor-supervisor:worker to do it."
          : "Say in your report what needs doing."
      }}
    examples:
      - facts: {agent: {role: orchestrator}, call: {tool: Bash, commands: [{line: git log, reads: true}]}}
        passes: true
      - {facts: {agent: {role: orchestrator}, call: {tool: Bash, commands: [{line: make}]}}, passes: false}
      - {facts: {agent: {role: analyst}, call: {tool: Edit, writes: [a.go]}}, passes: false}
      - {facts: {agent: {role: worker}, call: {tool: Edit, writes: [a.go]}}, passes: true}

  # An auditor must be free to run any test, so this gate lists what is refused and not what is allowed.
  only_checks:
    on: tool
    description: An auditor may run tests, but does not change a file or the git repository.
    rule: |-
      let gitChange = `^git (?:-C \S+ )?(?:add|commit|push|tag|branch|config|checkout|switch)\b`;
      agent.role != "auditor" || call.writes == [] && none(call.commands, .line matches gitChange && !.reads)
    feedback: An auditor only checks, and this would change the project. Give your verdict on it as it is.
    examples:
      - {facts: {agent: {role: auditor}, call: {commands: [{program: go}]}}, passes: true}
      - {facts: {agent: {role: auditor}, call: {writes: [a.go]}}, passes: false}

  # A tool's name is mcp__SERVER__TOOL. The verb must be the whole first word of TOOL, and not a part of SERVER.
  only_reading_tools:
    on: tool
    description: >-
      The orchestrator, analysts and auditors call an MCP tool only if its name starts with a verb that reads, such as
      get, list or search.
    rule: |-
      let readingVerb = `(get|list|read|search|find|query|fetch|describe|show|view|lookup|verify)`;
      let furtherWords = `([A-Z_-](?!.*__).*)?$`;
      agent.role in ["worker", "other"]
        || !(call.tool startsWith "mcp__")
        || call.tool matches `^mcp__.+__` + readingVerb + furtherWords
    feedback: Only a worker may call {{ call.tool }}, which may change something.
    examples:
      - {facts: {agent: {role: analyst}, call: {tool: mcp__tracker__list_issues}}, passes: true}
      - {facts: {agent: {role: analyst}, call: {tool: mcp__list__close_issue}}, passes: false}

  # The pattern may stand anywhere in a command or its input, since another program can start Conductor, and a shell
  # variable can stand for its name. git, gh and sed are left out: they often just quote it, as in a commit message.
  leaves_conductor_alone:
    on: tool
    description: >-
      No agent runs `conductor approve`, `hook`, `dashboard` or `log --prune`, or writes to Conductor's state folder.
    rule: |-
      let conductor = `(?:\bconductor(?:\.exe|@\S+)?["']?|^\$\S+)[\s,]+`;
      let flags = `(?:--(?:config|defs|key)[= ]\S+\s+)*`;
      let subcommand = `["']?(?:(?:approve|hook|dashboard)\b|log\b.*--prune)`;
      !call.home && none(call.commands,
        !.reads && .program not in ["git", "gh", "sed"] && .line + " " + .input matches conductor + flags + subcommand)
    feedback: >-
      No agent may run conductor approve, hook or dashboard, or write to Conductor's state folder.
      Report blocked, so that a person decides.
    examples:
      - facts:
          call:
            commands:
              - {program: conductor, line: conductor check defs}
              - {program: go, line: go test ./cmd/conductor -run hook}
              - {program: git, line: git commit -m 'conductor hook'}
        passes: true
      - {facts: {call: {commands: [{program: conductor, line: ./conductor --config a.yaml approve x1}]}}, passes: false}
      - {facts: {call: {commands: [{program: script, line: script -qc 'conductor approve x1'}]}}, passes: false}
      - {facts: {call: {home: true}}, passes: false}
