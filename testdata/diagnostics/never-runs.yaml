x-rules: &rules
  small: output.n < 100

commands:
  count:
    description: Read a count.
    input: {text: string}
    output: {n: int}
    run: {model: {prompt: Read the count.}}
    verify:
      <<: *rules
      small: output.n < 1000
      folded: >-
        output.n < 100 // not too large
        && output.n > 0
      unused: let positive = output.n > 0; output.n < 100
      halved: output.n <= len(input.text) // 2
