name: Agent eval gate
description: Decides whether a change to an LLM agent may merge.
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
  pass-rate:
    description: From 0 to 1; empty when it was not measured.
  result:
    description: The path of result.json.
  artifact:
    description: The name under which to upload the results, so that they serve as a baseline.

runs:
  using: docker
  image: Dockerfile
  args: [github]
