# For the guest of scripts/numa-guest: node 0 has CPUs 0-1, and node 1 has CPUs 2-3.
# A test's tags are the values of --pin that it is written for.
defaults:
  source: Binding.java
  flags: -Xint -XX:+UseSerialGC -Xmx64m
  timeout: 5m
tests:
  - id: local
    tags: node
    matrix: {copy: [1, 2, 3, 4]}
    expect: {stdout: '^cpus (0-1 policy bind:0 pages N0|2-3 policy bind:1 pages N1)$'}
  - id: on-node-1
    tags: node
    resources: {numa: 1}
    expect: {stdout: '^cpus 2-3 policy bind:1 pages N1$'}
  - id: interleaved
    tags: node
    resources: {numa: interleave}
    expect: {stdout: '^cpus 0-3 policy interleave:0-1 pages N0 N1$'}
  - id: wider-than-a-node
    tags: node
    resources: {cpus: 3}
    expect: {stdout: '^cpus 0-3 policy default '}
  - id: own-cpu
    tags: core
    matrix: {copy: [1, 2, 3, 4]}
    expect: {stdout: '^cpus ([01] policy bind:0 pages N0|[23] policy bind:1 pages N1)$'}
  - id: unbound
    tags: none
    expect: {stdout: '^cpus 0-3 policy default '}
