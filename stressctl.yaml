# What `stressctl run` does in this repository. docs/project.md describes this format.
paths: [tests/yaml]

profiles:
  # For paths of your choice.
  matrix: &matrix
    matrix: tests/nightly.yaml
    budget: 4h
    stress-time: 10s
    # Stress modes are slow.
    timeout-factor: 4
    # It tells flaky from broken.
    retries: 1
  nightly:
    <<: *matrix
    tags: "!bench"
