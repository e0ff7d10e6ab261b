identity:
  role: worker
  name: ${BEE_NAME:-wordsmith}
  description: Counts the words of a text, or writes it in capitals.
  tags: [text]

capabilities:
  - count_words
  - shout

constraints:
  max_concurrent: ${BEE_MAX_CONCURRENT:-4}
  timeout_default: 30
