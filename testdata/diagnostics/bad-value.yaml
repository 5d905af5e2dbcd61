commands:
  count:
    description: Count the words.
    input: {text: string}
    output: {n: int}
    run: {model: {prompt: Count., timeout: 90, maxAttempts: 0}}
    verify:
      v: output.n == len(words(input.text))
    trust: human-verifed
  retell:
    description: Retell the text.
    input: {text: string}
    output: {told: string}
    run: {model: {prompt: Retell.}}
    verify:
      blind: {supported: input.text, by: '"a text"'}
      circular: {supported: output.told, by: output}
