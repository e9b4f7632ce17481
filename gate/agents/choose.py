"""The agent that a config describes."""

from gate.agents.agent import Agent
from gate.model.config import Config
from gate.workers.child import Launch


def agent_of(config: Config, launch: Launch) -> Agent:
    """Only the kind in use is imported."""
    if config.agent.openai:
        from gate.agents.model import ModelAgent

        return ModelAgent(config, config.agent.openai, launch.root)
    from gate.agents.process import ProcessAgent

    return ProcessAgent(config, launch)
