- id: return-window
  input: How many days do I have to return a kettle?
  checks:
    - number: 30

- id: remembers-the-order
  turns:
    - input: My order is A1, and it came damaged.
    - input: Which order did I name?
      checks:
        - contains: A1
        - not_contains: Which order did I name  # pasting the conversation is no answer
