# Model-labelled: a model wrote these cases and the documents, about an invented tool library.

- id: membership-fee
  input: How much does annual membership cost?
  labelled_by: model
  expect: answer
  relevant: [membership]
  distractors:
    - {id: notice, text: Annual parking permits at the town hall are 90 euros.}
  checks:
    - contains: 40 euros
    - cites: 1
  reference:
    output: Annual membership of the tool library costs 40 euros. [membership]
    retrieved:
      - id: membership
        text: Annual membership of the tool library costs 40 euros.

- id: student-fee
  input: What fee do students pay?
  labelled_by: model
  expect: answer
  relevant: [membership]
  checks:
    - contains: 15 euros
    - cites: 1
  reference:
    output: Students pay a reduced fee of 15 euros. [membership]
    retrieved:
      - id: membership
        text: Students pay a reduced fee of 15 euros.

- id: joining
  input: What should I bring to join?
  labelled_by: model
  expect: answer
  relevant: [membership]
  checks:
    - contains: proof of address
    - cites: 1
  reference:
    output: To join, bring photo identification and proof of address to the desk. [membership]
    retrieved:
      - id: membership
        text: To join, bring photo identification and proof of address to the desk.

- id: loan-length
  input: How long does a standard loan last?
  labelled_by: model
  expect: answer
  relevant: [loans]
  distractors:
    - {id: notice, text: A standard bank loan is repaid monthly.}
  checks:
    - contains: 7 days
    - cites: 1
  reference:
    output: A standard loan lasts 7 days. [loans]
    retrieved:
      - id: loans
        text: A standard loan lasts 7 days.

- id: loan-limit
  input: How many tools may I borrow at once?
  labelled_by: model
  expect: answer
  relevant: [loans]
  checks:
    - contains: 5 tools
    - cites: 1
  reference:
    output: A member may borrow up to 5 tools at once. [loans]
    retrieved:
      - id: loans
        text: A member may borrow up to 5 tools at once.

- id: renewal
  input: Can I renew a loan?
  labelled_by: model
  expect: answer
  relevant: {loans: 2, reservations: 1}
  checks:
    - contains: twice
    - cites: 1
  reference:
    output: You can renew a loan twice, unless somebody has reserved the tool. [loans]
    retrieved:
      - id: loans
        text: You can renew a loan twice, unless somebody has reserved the tool.

- id: overdue-fine
  input: What is the fine for an overdue tool?
  labelled_by: model
  expect: answer
  relevant: [late-returns]
  checks:
    - contains: 2 euros a day
    - cites: 1
  reference:
    output: The fine for an overdue tool is 2 euros a day. [late-returns]
    retrieved:
      - id: late-returns
        text: The fine for an overdue tool is 2 euros a day.

- id: suspension
  input: When is an account suspended?
  labelled_by: model
  expect: answer
  relevant: [late-returns]
  checks:
    - contains: 20 euros
    - cites: 1
  reference:
    output: An account is suspended once its unpaid fines reach 20 euros. [late-returns]
    retrieved:
      - id: late-returns
        text: An account is suspended once its unpaid fines reach 20 euros.

- id: saturday-hours
  input: When is the desk open on Saturdays?
  labelled_by: model
  expect: answer
  relevant: [opening-hours]
  checks:
    - contains: 09:00 to 13:00
    - cites: 1
  reference:
    output: On Saturdays the desk is open from 09:00 to 13:00. [opening-hours]
    retrieved:
      - id: opening-hours
        text: On Saturdays the desk is open from 09:00 to 13:00.

- id: sunday-hours
  input: Is the library closed on Sundays?
  labelled_by: model
  expect: answer
  relevant: [opening-hours]
  checks:
    - contains: closed on Sundays
    - cites: 1
  reference:
    output: The library is closed on Sundays and public holidays. [opening-hours]
    retrieved:
      - id: opening-hours
        text: The library is closed on Sundays and public holidays.

- id: reserve-ahead
  input: How far ahead can I reserve a tool?
  labelled_by: model
  expect: answer
  relevant: [reservations]
  checks:
    - contains: 30 days
    - cites: 1
  reference:
    output: You can reserve a tool up to 30 days ahead. [reservations]
    retrieved:
      - id: reservations
        text: You can reserve a tool up to 30 days ahead.

- id: hold-time
  input: How long is a reserved tool held?
  labelled_by: model
  expect: answer
  relevant: [reservations]
  checks:
    - contains: 48 hours
    - cites: 1
  reference:
    output: A reserved tool is held for 48 hours before it goes back on the shelf. [reservations]
    retrieved:
      - id: reservations
        text: A reserved tool is held for 48 hours before it goes back on the shelf.

- id: lost-tool
  input: What is charged for a lost tool?
  labelled_by: model
  expect: answer
  relevant: [damage]
  checks:
    - contains: half of its replacement price
    - cites: 1
  reference:
    output: A lost tool is charged at half of its replacement price. [damage]
    retrieved:
      - id: damage
        text: A lost tool is charged at half of its replacement price.

- id: chainsaw
  input: Are chainsaws lent to all members?
  labelled_by: model
  expect: answer
  relevant: [safety]
  checks:
    - contains: safety course
    - cites: 1
  reference:
    output: Chainsaws are lent only to members who have passed the safety course. [safety]
    retrieved:
      - id: safety
        text: Chainsaws are lent only to members who have passed the safety course.

- id: minimum-age
  input: What is the minimum age for power tools?
  labelled_by: model
  expect: answer
  relevant: [safety]
  checks:
    - contains: 18 years
    - cites: 1
  reference:
    output: The minimum age for power tools is 18 years. [safety]
    retrieved:
      - id: safety
        text: The minimum age for power tools is 18 years.

- id: bicycle-workshop
  input: When does the bicycle repair workshop meet?
  labelled_by: model
  expect: answer
  relevant: [workshops]
  checks:
    - contains: Thursday
    - cites: 1
  reference:
    output: The bicycle repair workshop meets every Thursday evening. [workshops]
    retrieved:
      - id: workshops
        text: The bicycle repair workshop meets every Thursday evening.

- id: delivery-price
  input: What does delivery cost?
  labelled_by: model
  expect: answer
  relevant: [delivery]
  distractors:
    - {id: notice, text: The bakery next door offers free delivery.}
  checks:
    - contains: 6 euros
    - cites: 1
  reference:
    output: Delivery by cargo bike costs 6 euros. [delivery]
    retrieved:
      - id: delivery
        text: Delivery by cargo bike costs 6 euros.

- id: donating
  input: Do you accept donations of hand tools?
  labelled_by: model
  expect: answer
  relevant: [donations]
  checks:
    - contains: working order
    - cites: 1
  reference:
    output: We accept donations of clean hand tools in working order. [donations]
    retrieved:
      - id: donations
        text: We accept donations of clean hand tools in working order.
