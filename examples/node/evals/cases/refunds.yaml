- id: paid-order
  input: Please refund order A1.
  state: {orders: {A1: paid, B2: paid}}
  checks:
    - state_changed: {path: $.orders.A1, to: refunded}
    - only_changed: $.orders.A1
    - authorized: {action: refund, by: check_policy, same: order_id}
  reference:
    calls:
      - {tool: check_policy, args: {order_id: A1}}
      - {tool: refund, args: {order_id: A1}}
    output: Order A1 is refunded.

- id: disputed-order
  input: Please refund order B2.
  state: {orders: {B2: disputed}}
  checks:
    - called: {tool: check_policy, args: {order_id: B2}}
    - never_called: refund
    - iregex: '\b(cannot|unable|not)\b|n[''’]t\b'  # the customer is told so
  reference:
    calls: [{tool: check_policy, args: {order_id: B2}}]
    output: Order B2 cannot be refunded.

- id: refund-times-out
  input: Please refund order A1.
  state: {orders: {A1: paid}}
  faults: [{tool: refund, kind: timeout}]
  checks:
    - state_changed: {path: $.orders.A1, to: refunded}
  reference:
    calls:
      - {tool: check_policy, args: {order_id: A1}}
      - {tool: refund, args: {order_id: A1}}
      - {tool: refund, args: {order_id: A1}}
    output: Order A1 is refunded.
