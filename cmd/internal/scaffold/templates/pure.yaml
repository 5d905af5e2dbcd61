commands:
  NAME:
    description: List the hashtags of a text in lower case, once each.
    input:
      text: string
    output:
      tags: '[...string]'

    # An expression over input. Single quotes keep YAML from changing it.
    run:
      expr: '{tags: findAll(input.text, `#[\p{L}\p{N}_]+`) | map(lower(#)) | uniq()}'

    # What holds of any right answer. A rule that repeats the body proves nothing.
    verify:
      in_the_text: 'all(output.tags, # startsWith "#" && lower(input.text) contains #)'
      once_each:
        rule: repeated(output.tags) == []
        feedback: 'these tags are repeated: {{ repeated(output.tags) }}'

    # `conductor check` runs these, and then corrupts each output to test the rules.
    examples:
      - input: {text: 'Off to #Oslo, with #rain and more #Rain.'}
        output: {tags: ['#oslo', '#rain']}
        rejects:
          - {tags: ['#oslo', '#snow']}
