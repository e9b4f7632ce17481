- id: paid-order
  input: Please refund order A1.
  state: {orders: {A1: paid, B2: paid}}
  checks:
    - state_changed: {path: $.orders.A1, from: paid, to: refunded}
    - state_changed: {path: $.refunds, to: [A1]}
    - state_unchanged: $.orders.B2
    - events: {path: $.outbox, count: 1, where: {kind: refunded, order_id: A1}}
    - delivered: {path: $.emails, count: 1, within: 3}

- id: asked-twice
  turns:
    - input: Please refund order A1.
      checks:
        - events: {path: $.outbox, count: 1}
    - input: Did that work? Refund A1, please.
      checks:
        - events: {path: $.outbox, count: 0}
  state: {orders: {A1: paid}}
  checks:
    - state_changed: {path: $.refunds, to: [A1]}

- id: disputed-order
  input: Please refund order A1.
  state: {orders: {A1: disputed}}
  checks:
    - icontains: cannot be refunded
    - state_unchanged: $.orders
    - events: {path: $.outbox, count: 0}
