version: 1
agent:
  python: app/agent.py:answer
checks:
  - grounded: 0.9
trials: 1  # the agent is deterministic
canary:
  enabled: false  # there is no model, so no system prompt to plant a secret in
policy:
  min_measures: {hit@1: 0.9, mrr: 0.9, ndcg@5: 0.9, grounding: 0.95}
  budgets: {refusal_rate: 0.25}
