model:
  backend: openai
  url: http://127.0.0.1:18081/v1
  # A processor is no faster at several requests, and each would wait within its time-out.
  maxCalls: 1
  # A small model may repeat itself without end.
  maxTokens: 600
  # It is too small to check meaning. The results then say which fields only code has checked.
  checker: off
