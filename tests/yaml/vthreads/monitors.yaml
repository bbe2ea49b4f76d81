defaults:
  library: [../../java, ../../java/21]
  tags: [vthreads, stress]
  requires: jdk.version.major >= 21
  resources: {cpus: 2}

tests:
  - id: mixed
    summary: Virtual and platform threads exclude and notify each other
    main: vthreads.MixedMonitors
    # On 21 each virtual thread may be pinned.
    flags: [-Xmx64m, -Djdk.virtualThreadScheduler.parallelism=6]

  - id: mixed-on-one-carrier
    summary: Neither entering nor waiting holds on to the carrier
    main: vthreads.MixedMonitors
    requires: jdk.version.major >= 24
    flags: [-Xmx64m, -Djdk.virtualThreadScheduler.maxPoolSize=1]

  - id: parked-owners
    summary: Thousands of unmounted threads own a monitor or are blocked on one
    main: vthreads.ParkedOwners
    requires: jdk.version.major >= 24
