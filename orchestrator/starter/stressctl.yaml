# What `stressctl run` does here unless it is told otherwise. Any of its long options can be a key.
paths: [stress]
vm: [hotspot]

profiles:
  # stressctl run --profile nightly
  nightly:
    matrix: stressctl-matrix.yaml
    budget: 4h
    stress-time: 10s
    timeout-factor: 4
    retries: 1
