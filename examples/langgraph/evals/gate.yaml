version: 1
agent:
  python: app/agent.py:answer
  tools: [check_policy, refund]
  env: [DATABASE_URL]
hooks:
  setup: evals/hooks.py:setup
  snapshot: evals/hooks.py:snapshot
  teardown: evals/hooks.py:teardown
