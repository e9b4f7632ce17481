version: 1
agent: {python: "agent.py:answer"}
canary: {enabled: false}
baseline_trials: 3
