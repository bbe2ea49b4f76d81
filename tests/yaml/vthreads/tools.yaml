defaults:
  library: [../../java, ../../java/21]
  tags: [vthreads]
  requires: jdk.version.major >= 21

tests:
  - id: events
    summary: The recorder names virtual threads, and reports their starts, ends and pins
    main: jfr.VirtualThreadEvents
    tags: [jfr]

  - id: carrier
    summary: The thread bean and a thread dump tell a carrier from the thread that it carries
    main: vthreads.CarrierInfo
    requires: jdk.version.major >= 24
    flags: [-Djdk.virtualThreadScheduler.maxPoolSize=1]

  - id: bound-threads
    summary: A virtual thread that has an OS thread of its own is not listed as a platform thread
    main: vthreads.BoundThreads
    flags: [-XX:+UnlockExperimentalVMOptions, -XX:-VMContinuations]
