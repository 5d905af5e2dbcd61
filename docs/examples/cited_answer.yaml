commands:
  cited_answer:
    description: Answer a question from the given sources, with a quote for each claim.
    input:
      question: string
      sources: '{[string]: string}'
    output:
      claims: '[...{text: string, source: string, quote: string}]'

    run:
      model:
        prompt: >-
          Answer the question from the sources alone, as short claims. For each, name its source and quote the words
          that support it. Give no claims if the sources do not say.

    verify:
      quoted: all(output.claims, .source in input.sources && grounded(.quote, input.sources[.source]))
      # A real quote proves little if the claim says something else, so the claim must share its words and figures.
      close_to_the_quote:
        rule: all(output.claims, .text != "" && overlap(.text, .quote) >= 0.5 && numbersNotIn(.text, .quote) == [])
        feedback: say in each claim only what its quote says, with the same figures
      no_new_links: all(output.claims, grounded(urls(.text), input.sources))
      # Shared words do not show that a claim means the same. The checker reads it against the source that it names.
      supported:
        supported: 'map(output.claims, ({claim: .text, according_to: .source}))'
        by: input.sources

    examples:
      - input:
          question: How long is the warranty?
          sources:
            terms: The warranty lasts twenty-four months from delivery.
            faq: Returns are free for 30 days.
        output:
          claims:
            - {text: The warranty lasts 24 months., source: terms, quote: warranty lasts twenty-four months}
        rejects:
          - claims: [{text: The warranty lasts 30 months., source: terms, quote: warranty lasts twenty-four months}]
          - claims: [{text: The warranty lasts 24 months., source: faq, quote: warranty lasts twenty-four months}]
          - claims:
              - text: 'Warranty lasts months: http://x.example'
                source: terms
                quote: warranty lasts twenty-four months
