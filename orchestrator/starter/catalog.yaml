# `stressctl run catalog.yaml` runs these tests, and `stressctl schema` describes every key.
tests:
  - id: shared-counter
    summary: No increment is lost when threads share a counter
    tags: [threads]
    source: SharedCounter.java
    # One test for each value: with the simplest compiler alone, and with every tier.
    matrix: {level: [1, 4]}
    flags: ["-XX:TieredStopAtLevel=${level}"]
    timeout: 1m
