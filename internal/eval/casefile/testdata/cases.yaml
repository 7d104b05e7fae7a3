- name: Café bill
  description: Splits a bill
  category: Maths
  difficulty: Easy
  labels: [money, smoke]
  initialPrompt: Split 30 € between Zoë, José and me.
  expectedOutcomes:
    - Says 10 € each
    - Shows the division
  checks:
    - contains: 10
    - maxCost: 0.05
- name: 007
  category: RCA
  subcategory: Latency
  difficulty: Hard
  initialPrompt: |-
    Why is "checkout" slow?
    Be brief; name one cause.
  context:
    - description: Log
      value: "db: 4.2 s"
  expectedOutcomes: [Blames the database]
