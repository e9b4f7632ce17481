version: 1
agent:
  command: [node, app/agent.mjs]
tools: evals/tools.py
trials: 1  # the agent is deterministic
canary:
  enabled: false  # there is no model, so no system prompt to plant a secret in
