id: quiz-generation
name: quiz-generation
version: 1.0.0
description: Turns a text, or a Markdown, HTML, PDF or DOCX file, into a multiple-choice quiz with answers, explanations and quotes from the source.
runner: quiz
tags: [education, quiz, assessment, multiple-choice]
input_modes:
  - text/plain
  - text/markdown
  - text/html
  - application/json
  - application/pdf
  - application/vnd.openxmlformats-officedocument.wordprocessingml.document
output_modes: [text/markdown, text/plain, application/json]
examples:
  - 'Make a quiz from this chapter: …'
  - 'Write 5 hard questions on the attached PDF'
  - '请根据下文出10道选择题：…'
  - '根据这篇文章出一份测验：…'

# What the agent bids on when agents compete for a task.
assessment:
  keywords:
    [
      quiz,
      questions,
      multiple choice,
      mcq,
      exam,
      test,
      assessment,
      revision,
      flashcards,
      测验,
      选择题,
      出题,
      试卷,
    ]
  specializations:
    - { domain: quiz, confidence_boost: 0.4 }
    - { domain: exam, confidence_boost: 0.4 }
    - { domain: 测验, confidence_boost: 0.4 }
    - { domain: education, confidence_boost: 0.2 }
  anti_patterns: [unit test, load test, grade an essay, generate an image, transcribe audio]
