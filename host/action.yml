name: Agent eval gate on the runner
description: Decides whether a change to an LLM agent may merge, beside the job's own packages and services.
branding:
  icon: shield
  color: green

inputs:
  config:
    description: The suite's config.
    default: evals/gate.yaml
  mode:
    description: gate, drift or merge. auto means drift on a schedule, and otherwise gate.
    default: auto
  github-token:
    description: Reads the base branch, reviews and baselines, and posts. Your code never gets it.
    default: ${{ github.token }}
  comment-author:
    description: The login behind github-token, such as my-app[bot]. Only a GitHub App's needs it.
  baseline:
    description: A committed result.json, read at the base commit, in place of a kept artifact.
  reference:
    description: The drift reference. By default, drift.json beside the config.
  attack:
    description: In drift mode, also try rewritten canaries.
    default: "false"
  release:
    description: Open the sealed cases, and use a release judge.
    default: "false"
  shard:
    description: Run one part of the suite, written I/N. A later job in merge mode decides.
  shards:
    description: In merge mode, the folder into which the shards' results were downloaded.
    default: .gate-shards
  out:
    description: The folder for the results.
    default: .gate

outputs:
  verdict:
    description: pass, blocked or inconclusive; error when nothing was tested.
    value: ${{ steps.gate.outputs.verdict }}
  pass-rate:
    description: From 0 to 1; empty when it was not measured.
    value: ${{ steps.gate.outputs.pass-rate }}
  result:
    description: The path of result.json.
    value: ${{ steps.gate.outputs.result }}
  artifact:
    description: The name under which to upload the results, so that they serve as a baseline.
    value: ${{ steps.gate.outputs.artifact }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
      with:
        python-version: "3.13" # the newest, so that the gate can read any tools file
        update-environment: false # the job's own Python stays the agent's

    - name: Install the gate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        venv="$RUNNER_TEMP/agent-eval-gate"
        "$PYTHON" -I -m venv "$venv"
        bash "$GITHUB_ACTION_PATH/install.sh" "$venv/bin/python"

    - id: gate
      name: Run the gate
      shell: bash
      env:
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_COMMENT_AUTHOR: ${{ inputs.comment-author }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_REFERENCE: ${{ inputs.reference }}
        INPUT_ATTACK: ${{ inputs.attack }}
        INPUT_RELEASE: ${{ inputs.release }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_SHARDS: ${{ inputs.shards }}
        INPUT_OUT: ${{ inputs.out }}
      # Only the entry process is signalled on a cancel, hence exec.
      run: |
        AGENT_EVAL_GATE_PYTHON=$(command -v python || command -v python3 || true)
        export AGENT_EVAL_GATE_PYTHON
        exec "$RUNNER_TEMP/agent-eval-gate/bin/python" -I -m gate github
