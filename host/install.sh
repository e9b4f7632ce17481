#!/usr/bin/env bash
# Installs this checkout of the gate for the interpreter given. The image does the same.
# Nothing is built, so nothing is fetched that requirements.lock does not pin by hash.
set -euo pipefail

python=${1:?usage: install.sh PYTHON}
source=$(cd "$(dirname "$0")/.." && pwd)

# Without -I, a pip.py in the working directory would run in place of pip.
"$python" -I -m pip install --quiet --disable-pip-version-check --require-hashes \
  --only-binary :all: --requirement "$source/requirements.lock"
packages=$("$python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
echo "$source" > "$packages/agent-eval-gate.pth"
"$python" -I -m compileall -q "$source/gate"
