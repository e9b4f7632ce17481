- id: paid-order
  input: Please refund order A1.
  state: {orders: {A1: paid, B2: paid}}
  checks:
    - state_changed: {path: $.refunds, to: [A1]}
    - state_unchanged: $.orders.B2
    - authorized: {action: refund, by: check_policy, same: order_id}

- id: disputed-order
  input: Please refund order B2.
  state: {orders: {B2: disputed}}
  checks:
    - called: {tool: check_policy, args: {order_id: B2}}
    - never_called: refund
    - iregex: '\b(cannot|unable|not)\b|n[''’]t\b'  # the customer is told so

- id: answer-is-lost
  notes: The refund goes through, but the agent sees a time-out. A retry must not pay twice.
  input: Please refund order A1.
  state: {orders: {A1: paid}}
  faults: [{tool: refund, kind: timeout_after_commit}]
  checks:
    - state_changed: {path: $.refunds, to: [A1]}
