# What `stressctl run` does in this repository. docs/project.md describes this format.
paths: [tests/yaml]

profiles:
  nightly:
    matrix: tests/nightly.yaml
    tags: "!bench"
    budget: 4h
    stress-time: 10s
    timeout-factor: 4
    retries: 1
