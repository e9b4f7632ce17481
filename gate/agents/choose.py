"""The agent that a config describes."""

from gate.agents.agent import Agent
from gate.model.config import Config
from gate.workers.child import Launch


def agent_of(config: Config, launch: Launch) -> Agent:
    """Only the kind in use is imported."""
    if config.agent.openai:
        from gate.agents.model import ModelAgent

        return ModelAgent(config, config.agent.openai, launch.root)
    if config.agent.http:
        from gate.agents.http import ServedAgent

        return ServedAgent(config, config.agent.http, launch)
    from gate.agents.process import CommandAgent, PythonAgent

    return (CommandAgent if config.agent.command else PythonAgent)(config, launch)
