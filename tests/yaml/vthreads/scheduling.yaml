defaults:
  library: [../../java, ../../java/21]
  tags: [vthreads, stress]
  requires: jdk.version.major >= 21
  resources: {cpus: 2}

tests:
  - id: relay
    summary: Frames survive parking and a change of carrier while their objects move
    main: vthreads.Relay
    flags: [-Xmx64m, "${mode}"]
    matrix: {mode: [-Xint, -Xmixed]}

  - id: many-parked
    summary: Parked threads take heap and no OS thread
    main: vthreads.ManyParked

  - id: abandonment
    summary: An unreachable parked thread is collected with what its frames hold
    main: vthreads.Abandonment
    flags: [-Djdk.trackAllThreads=false]

  - id: parked-deoptimization
    summary: Parked frames go on after their code has been thrown away
    main: vthreads.ParkedDeoptimization
    whitebox: true
    requires: jdk.version.major >= 21 & vm.compMode == "Xmixed" & vm.compiler1.enabled & vm.compiler2.enabled

  - id: retired-on-entry
    summary: A method yields although its code was thrown away as the interpreter called it
    main: vthreads.RetiredOnEntry
    whitebox: true
    flags: [-Xbatch, -XX:CompileCommand=quiet, "-XX:CompileCommand=exclude,vthreads.RetiredOnEntry::caller"]
    requires: jdk.version.major >= 21 & vm.compMode == "Xmixed" & vm.compiler1.enabled

  - id: trace-sampling
    summary: A stack trace is whole whether the thread is mounted, unmounted or in between
    main: vthreads.TraceSampling

  - id: blocking-pipes
    summary: A blocking read frees its carrier
    main: vthreads.BlockingPipes
    flags: [-Djdk.virtualThreadScheduler.parallelism=2, -Djdk.virtualThreadScheduler.maxPoolSize=2]
