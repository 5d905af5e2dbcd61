# The schemas of the messages that agents exchange, such as <conductor-task>. A key that starts with x- only holds an
# anchor, so that several messages can share it.
x-id: &id {type: string, pattern: '^[A-Za-z0-9][A-Za-z0-9_.-]{0,39}$'}
x-text: &text {type: string, pattern: '\S'}
x-claim: &claim
  type: object
  required: [id, text, evidence]
  additionalProperties: false
  properties:
    id: *id
    text: *text
    evidence:
      type: array
      minItems: 1
      maxItems: 20
      items: {type: string, pattern: '^(file|cmd|url|mcp|claim|decision):\s*\S'}
    quote: {type: string}
    exit: {type: integer, minimum: 0, maximum: 255}

messages:
  task:
    id: *id
    criteria: {type: array, minItems: 1, items: *text}
    review: '*"required" | "skip"'
  report:
    task: *id
    status: '"done" | "failed" | "blocked"'
    summary?: string
    question?: string
    claims?: {type: array, maxItems: 50, items: *claim}
  review:
    task: *id
    claims: {type: array, minItems: 1, maxItems: 50, items: *claim}
  verdict:
    task: *id
    verdicts: '[...{claim: string, verdict: "verified" | "refuted" | "unverified", note?: string}]'
