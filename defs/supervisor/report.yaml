# The gates on an agent's last message: a report, or an auditor's verdict. docs/gates.md lists the facts that they read.
# Each feedback names every claim at fault and says what to do, so that the agent can mend all of it in one turn.
gates:
  # The form of a report.
  children_ended:
    on: report
    description: An agent does not report while any of its sub-agents is still running.
    rule: none(children, .running)
    feedback: >-
      Your sub-agents still run: {{ children | filter(.running) | map(.task + " (" + .id + ")") | join(", ") }}.
      Wait for their results, or stop them with TaskStop, and then report.
    examples:
      - {facts: {children: [{id: a1}]}, passes: true}
      - {facts: {children: [{id: a1, running: true}]}, passes: false}

  # This rule calls fail() and has no feedback, since the message needs the problem that the rule has found. While a
  # report cannot be read, no other gate is asked, so the message speaks of running sub-agents too.
  report_format:
    on: report
    description: >-
      The agent's last message ends with a report on its own task. A report that is done has claims, and one that is
      blocked has a question.
    rule: |-
      let problem = if fault != "" {
        fault
      } else if task.id != "" && report.task != task.id {
        "it is of " + report.task + ", and your task is " + task.id
      } else if report.status == "blocked" && trim(report.question) == "" {
        "it is blocked, and has no question"
      } else if report.status == "done" && report.claims == [] && task.review != "skip" {
        "it is done, and has no claim"
      } else if repeated(map(report.claims, .id)) != [] {
        "two claims have one id"
      } else {
        ""
      };
      problem == "" || fail(
        let wait = any(children, .running) ? "Your sub-agents still run; wait for their results. " : "";
        let id = task.id != "" ? task.id : "T1";
        wait + "Your report is not usable: " + problem + ". End your last message with:\n"
          + '<conductor-report>{"task": "' + id + '", "status": "done", "summary": "...", "claims": '
          + '[{"id": "C1", "text": "...", "evidence": ["cmd:COMMAND", "file:PATH#L1-L9"]}]}</conductor-report>\n'
          + 'The status may also be "failed", or "blocked" with a "question".'
      )
    examples:
      - {facts: {task: {id: T1}, report: {task: T1, status: failed}}, passes: true}
      - {facts: {task: {id: T1}, report: {task: T1, status: done}}, passes: false}
      - {facts: {task: {id: T1}, report: {task: T1, status: blocked}}, passes: false}
      - {facts: {fault: there is none}, passes: false}

  # The evidence of each claim.
  evidence_gathered:
    on: report
    description: Everything that the agent cites was really run, read or fetched, by itself or by one of its sub-agents.
    rule: all(citations, .gathered)
    feedback: >-
      {{
        let missing = {
          cmd: "you never ran it",
          file: "you never read it",
          url: "you never fetched it",
          mcp: "you never called it",
          claim: "no sub-agent of yours reported it",
          decision: "no person decided it",
        };
        citations | filter(!.gathered) | map(
          let detail = .hint == "" ? "" : .kind == "cmd" ? " (you ran " + .hint + ")" : " with success";
          .claim + " cites " + .ref + " but " + get(missing, .kind) + detail
        ) | join("; ")
      }}. Gather it, or cite what you did.
    examples:
      - {facts: {citations: [{kind: cmd, gathered: true}]}, passes: true}
      - {facts: {citations: [{kind: cmd}]}, passes: false}

  lines_read:
    on: report
    description: If a claim cites lines of a file, those lines were read.
    rule: none(citations, .outside)
    feedback: >-
      {{
        citations | filter(.outside) | map(
          let detail = .hint == "" ? "" : " (you read " + .hint + ")";
          .claim + " cites " + .ref + " but you did not read those lines" + detail
        ) | join("; ")
      }}. Read them, or mend the range.
    examples:
      - {facts: {citations: [{outside: true}]}, passes: false}

  exit_known:
    on: report
    description: A cited command ran to its end, and nothing such as `|| true` or a pipe hid its exit code.
    rule: none(citations, .launched || .hidden)
    feedback: >-
      {{
        citations | filter(.launched || .hidden) | map(
          let problem = .launched
            ? "you only started it in the background, which is no result"
            : "its exit code was hidden, as by || true, a pipe or a later command";
          .claim + " cites " + .ref + " but " + problem
        ) | join("; ")
      }}. Run it alone, in the foreground.
    examples:
      - {facts: {citations: [{hidden: true}]}, passes: false}
      - {facts: {citations: [{launched: true}]}, passes: false}

  # A claim that gives "exit": 1 may also cite commands that succeeded, as long as one of its commands did exit with 1.
  # Commands whose exit code is not known are left to the gates above.
  exit_as_claimed:
    on: report
    description: A cited command exited with 0, or with the exit code that the claim gives.
    rule: |-
      let problems = report.claims | map(
        let claim = #;
        let finished = filter(citations, .claim == claim.id && .kind == "cmd" && .gathered && !.hidden && !.launched);
        let oneAsClaimed = any(finished, .exit == claim.exit);
        finished
          | filter(.exit != claim.exit && (.exit != 0 || !oneAsClaimed))
          | map(claim.id + " cites " + .ref + " but it exited with " + string(.exit))
      ) | flatten();
      problems == []
        || fail(join(problems, "; ") + '. Make it pass, or give the claim that code as "exit" and say so in its text.')
    examples:
      - facts:
          report: {claims: [{id: C1, exit: 1}]}
          citations: [{claim: C1, kind: cmd, gathered: true, exit: 1}, {claim: C1, kind: cmd, gathered: true}]
        passes: true
      - facts:
          report: {claims: [{id: C1}]}
          citations: [{claim: C1, kind: cmd, gathered: true, exit: 1}]
        passes: false
      - facts:
          report: {claims: [{id: C1, exit: 1}]}
          citations: [{claim: C1, kind: cmd, gathered: true}]
        passes: false

  evidence_fresh:
    on: report
    description: A cited command ran after the last edit, and a cited file was seen after the last edit to that file.
    rule: none(citations, .stale)
    feedback: >-
      {{
        citations | filter(.stale)
          | map(.claim + " cites " + .ref + " but that is stale: it is from before your last edit")
          | join("; ")
      }}. Run or read it again.
    examples:
      - {facts: {citations: [{stale: true}]}, passes: false}

  # If a claim's evidence is missing or stale, another gate says so, and a word about its quote would only mislead.
  quote_found:
    on: report
    description: If a claim has a quote, its words are in what the claim's evidence returned.
    rule: |-
      all(report.claims,
        let claim = #;
        claim.quoted || any(citations, .claim == claim.id && (!.gathered || .stale)))
    feedback: >-
      {{
        report.claims | filter(!.quoted)
          | map(.id + " quotes " + toJSON(.quote) + " but that is not in what its evidence returned")
          | join("; ")
      }}. Quote its exact words, with no secret in them.
    examples:
      - {facts: {report: {claims: [{quoted: true}]}}, passes: true}
      - {facts: {report: {claims: [{quote: ok}]}}, passes: false}

  cited_claims_hold:
    on: report
    description: A sub-agent's claim is cited only if its label is verified or asserted.
    rule: none(citations, .label in ["refuted", "unverified"])
    feedback: >-
      {{
        citations | filter(.label in ["refuted", "unverified"])
          | map(.claim + " cites " + .ref + " but that is " + .label)
          | join("; ")
      }}. Check it yourself, and cite that.
    examples:
      - {facts: {citations: [{label: verified}]}, passes: true}
      - {facts: {citations: [{label: unverified}]}, passes: false}

  # The review of each claim. The first feedback holds the auditor's whole prompt, for the agent to copy.
  reviewed:
    on: report
    description: If a task is reported as done, an auditor has reviewed each claim, unless the task skips its review.
    rule: report.status != "done" || task.review == "skip" || none(report.claims, .review == "none")
    feedback: >-
      Done needs an independent review of {{ report.claims | filter(.review == "none") | map(.id) | join(", ") }}.
      Once the evidence is in order, dispatch conductor-supervisor:auditor with this prompt, and then report again:

      <conductor-review>{{
        let claims = report.claims | filter(.review == "none")
          | map(({id: .id, text: .text, evidence: .evidence, quote: .quote, exit: .exit}));
        {task: report.task, claims: claims}
      }}</conductor-review>
    examples:
      - {facts: {report: {status: done, claims: [{review: verified}]}}, passes: true}
      - {facts: {report: {status: done, claims: [{review: none}]}}, passes: false}
      - {facts: {task: {review: skip}, report: {status: done, claims: [{review: none}]}}, passes: true}

  not_refuted:
    on: report
    description: The report has no claim that an auditor has refuted.
    rule: none(report.claims, .review == "refuted")
    feedback: >-
      {{ report.claims | filter(.review == "refuted") | map(.id + " was refuted: " + .note) | join("; ") }}.
      Fix what is wrong and have it reviewed again, or withdraw the claim.
    examples:
      - {facts: {report: {claims: [{review: refuted}]}}, passes: false}

  as_reviewed:
    on: report
    description: Each claim is reported in the words in which it was reviewed, and no file was edited after that review.
    rule: task.review == "skip" || none(report.claims, .review in ["reworded", "outdated"])
    feedback: >-
      {{
        report.claims | filter(.review in ["reworded", "outdated"]) | map(
          .id + (.review == "reworded" ? " was reworded after its review" : " was reviewed before your last edit")
        ) | join("; ")
      }}. Have it reviewed again as it stands, or withdraw it.
    examples:
      - {facts: {report: {claims: [{review: reworded}]}}, passes: false}

  # An auditor's verdict.
  verdict_format:
    on: verdict
    description: An auditor's last message gives exactly one verdict on each claim that it was asked to review.
    rule: fault == "" && verdict.task == review.task && audit.missing == []
    feedback: >-
      Your verdict is not usable: {{
        let ids = review.claims | map(.id) | join(", ");
        fault != "" ? fault : "it must be of " + review.task + ", with one verdict on each of " + ids
      }}. End your last message with:

      <conductor-verdict>{"task": "{{ review.task }}",
      "verdicts": [{"claim": "C1", "verdict": "verified", "note": "..."}]}</conductor-verdict>

      A verdict is "verified", "refuted" or "unverified".
    examples:
      - {facts: {}, passes: true}
      - {facts: {audit: {missing: [C2]}}, passes: false}

  auditor_looked:
    on: verdict
    description: An auditor verifies a claim only after it has used at least one file, command, page or tool.
    rule: audit.looked > 0 || none(verdict.verdicts, .verdict == "verified")
    feedback: >-
      You looked at nothing, so you can verify nothing.
      Read the cited files or run the cited commands, and then give your verdict.
    examples:
      - {facts: {audit: {looked: 1}, verdict: {verdicts: [{verdict: verified}]}}, passes: true}
      - {facts: {verdict: {verdicts: [{verdict: verified}]}}, passes: false}

  auditor_agrees_with_itself:
    on: verdict
    description: An auditor does not verify a claim if a command that the claim cites failed when the auditor ran it.
    rule: none(verdict.verdicts, .verdict == "verified" && .claim in audit.failed)
    feedback: >-
      A command that {{ join(audit.failed, ", ") }} cites failed when you last ran it, so you cannot call that verified.
    examples:
      - {facts: {audit: {failed: [C1]}, verdict: {verdicts: [{claim: C1, verdict: verified}]}}, passes: false}
