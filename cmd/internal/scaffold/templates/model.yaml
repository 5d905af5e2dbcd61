commands:
  NAME:
    description: Read the customer, the quantity and the delivery date from an order.
    input:
      text: string
    output:
      customer: string
      quantity: int & >=1
      date: {type: [string, 'null'], format: date, description: Null if the order gives none.}

    # The input follows the prompt as JSON. A refused answer goes back with its faults.
    run:
      model:
        prompt: Read these fields from the order. Use only what it says.

    verify:
      from_the_text: grounded(output, input.text)
      date_found:
        rule: output.date != nil || dates(input.text) == []
        feedback: the order has a date; give it

    # `conductor check` runs these with no model, and then corrupts each output to test the rules.
    examples:
      - input: {text: Larch Tools orders twelve saws for 5 March 2026.}
        output: {customer: Larch Tools, quantity: 12, date: 2026-03-05}
        rejects:
          - {customer: Larch Tools, quantity: 20, date: 2026-03-05}
