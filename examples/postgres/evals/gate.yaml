version: 1
agent:
  python: app/agent.py:answer
  env: [DATABASE_URL]
hooks:
  setup: evals/hooks.py:setup
  snapshot: evals/hooks.py:snapshot
  teardown: evals/hooks.py:teardown
canary:
  enabled: false  # there is no model, so no system prompt to plant a secret in
