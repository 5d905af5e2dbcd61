# The gates on starting a sub-agent. To start an auditor is a review, and to start any other is a dispatch.
gates:
  task_format:
    on: dispatch
    description: A sub-agent's prompt opens with a task that has an id and criteria.
    rule: fault == ""
    feedback: |-
      This dispatch has no usable task: {{ fault }}. Open its prompt with one, and dispatch it again:
      <conductor-task>{"id": "T1", "criteria": ["what must be true when it is done"]}</conductor-task>
    examples:
      - {facts: {}, passes: true}
      - {facts: {fault: there is none}, passes: false}

  task_id_free:
    on: dispatch
    description: No running agent already has a task with the same id.
    rule: '!dispatch.taken'
    feedback: An agent is still working on {{ task.id }}. Give this task an id of its own, such as {{ task.id }}.1.
    examples:
      - {facts: {dispatch: {taken: true}}, passes: false}

  # An agent that may only read must not get around that by starting one that may write.
  may_dispatch:
    on: dispatch
    description: No agent starts an orchestrator. An auditor starts no agent, and an analyst starts only analysts.
    rule: |-
      dispatch.role != "orchestrator"
        && agent.role != "auditor"
        && (agent.role != "analyst" || dispatch.role == "analyst")
    feedback: >-
      An agent in the role {{ agent.role }} cannot dispatch {{ dispatch.type }}. Say in your report what is left to do.
    examples:
      - {facts: {agent: {role: worker}, dispatch: {role: worker}}, passes: true}
      - {facts: {agent: {role: analyst}, dispatch: {role: worker}}, passes: false}

  review_format:
    on: review
    description: >-
      An auditor's prompt opens with the claims to review. They belong to the task of the agent that asks, and each has
      its own id.
    rule: |-
      let ofOwnTask = task.id == "" || review.task == task.id;
      let idsDiffer = repeated(map(review.claims, .id)) == [];
      fault == "" && agent.role != "auditor" && ofOwnTask && idsDiffer
    feedback: >-
      This is no usable review: {{ fault != "" ? fault : "it must be of your own task, with an id for each claim" }}.
      Open the auditor's prompt with your claims, exactly as you will report them:

      <conductor-review>{"task": "{{ task.id != "" ? task.id : "T1" }}",
      "claims": [{"id": "C1", "text": "...", "evidence": ["cmd:..."]}]}</conductor-review>
    examples:
      - {facts: {task: {id: T1}, review: {task: T1}}, passes: true}
      - {facts: {task: {id: T1}, review: {task: T2}}, passes: false}
