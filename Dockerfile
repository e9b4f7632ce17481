FROM python:3.13-slim

# The runner mounts a workspace that another user owns, and replaces HOME.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends git \
 && rm -rf /var/lib/apt/lists/* \
 && git config --system safe.directory '*'

COPY . /opt/agent-eval-gate
# The base image ships no bytecode; the import compiles as much of its library as a run uses.
RUN PIP_NO_CACHE_DIR=1 bash /opt/agent-eval-gate/host/install.sh python \
 && python -I -c 'import gate.github.action, gate.llm.client, openai'

# No shell, which would drop INPUT_GITHUB-TOKEN; -I, so that no file in the workspace is imported.
ENTRYPOINT ["python", "-I", "-m", "gate"]
CMD ["github"]
