commands:
  dedupe_lines:
    description: List the distinct lines of a text, in the order in which they first occur.
    trust: auto-verified
    input:
      text: {type: string, description: 'Lines that end in LF, CRLF or CR. A final line break adds no line.'}
    output:
      lines: '[...string]'

    run:
      expr: '{lines: uniq(lines(input.text))}'

    verify:
      unique:
        description: No line is repeated.
        rule: repeated(output.lines) == []
        feedback: 'these lines are repeated: {{ take(repeated(output.lines), 5) }}'
      same_lines:
        description: Every line is from the input, and no line of the input is missing.
        rule: |
          let given = lines(input.text);
          without(given, output.lines) == [] && without(output.lines, given) == []
      # The two rules above would pass the right lines in a wrong order.
      exact:
        description: The answer is exactly the one that the command computes.
        rule: output == recompute('dedupe_lines', input)
        feedback: the lines must be in the order in which they first occur

    examples:
      - input: {text: "pear\r\nfig\npear\n"}
        output: {lines: [pear, fig]}
        rejects:
          - {lines: [pear, fig, pear]}
          - {lines: [pear]}
          - {lines: [fig, pear]}
      - input: {text: ""}
        output: {lines: []}
