# Test cases. Run them with: respool benchmark -f cases.yaml

# Exact checks need no judge.
- name: Answers in JSON
  category: Format
  difficulty: Easy
  initialPrompt: Give the capital of France as a JSON object with the one key "capital".
  checks:
    - type: contains
      value: Paris
    - type: jsonSchema
      value: {type: object, required: [capital]}

# A model judges each expected outcome.
- name: Finds the cause of an outage
  category: Diagnosis
  difficulty: Medium
  initialPrompt: Why did checkout fail at 10:02?
  context:
    - description: Log
      value: |
        10:01:58 db       WARN  data volume is 100% full
        10:02:01 db       ERROR cannot write: no space left on device
        10:02:01 checkout ERROR order was not saved
  expectedOutcomes:
    - Names the database's full disk as the cause
    - Does not blame the checkout service itself
