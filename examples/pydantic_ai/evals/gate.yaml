version: 1
agent:
  python: app/agent.py:answer
tools: evals/tools.py
