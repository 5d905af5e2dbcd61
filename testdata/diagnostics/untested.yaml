commands:
  brief:
    description: Sum a text up.
    input: {text: string}
    output: {summary: string, links: '[...string]'}
    run:
      steps: [{as: short, command: summarize, input: input}]
      result: '{summary: steps.short.summary, links: urls(input.text)}'
    verify:
      copied: output.summary == steps.short.summary
      in_the_text: grounded(output.links, input.text)
    examples:
      - input: {text: Anna paid.}
        output: {summary: Anna paid., links: []}
        rejects: [{summary: Bea paid., links: []}]
      - {input: {text: Bea paid.}, fails: true}
