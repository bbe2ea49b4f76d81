defaults:
  library: [../../java]
  tags: [runtime, threads, stress]
  resources: {cpus: 2}

tests:
  - id: monitor-contention
    summary: Nested monitors exclude while they inflate and their objects move
    main: runtime.MonitorContention
    flags: [-Xmx64m]

  - id: wait-and-notify
    summary: No notification is lost to a timeout or an interrupt
    main: runtime.WaitAndNotify

  - id: interrupts
    summary: An interrupt ends every kind of blocking, whenever it comes
    main: runtime.Interrupts

  - id: deadlock-detection
    summary: Cycles of monitors and of locks are found and described
    main: runtime.DeadlockDetection

  - id: stack-overflow
    summary: An overflow unwinds every frame and releases every lock
    main: runtime.StackOverflowRecovery

  - id: thread-churn
    summary: Threads start and end while others collect and list them
    main: runtime.ThreadChurn
    flags: [-Xmx64m]

  - id: stack-sampling
    summary: A spinning thread's stack can be sampled, and is one that it could have
    main: runtime.StackSampling

  - id: reserved-stack
    summary: An overflow does not cut a critical section short
    main: runtime.ReservedStack
    requires: vm.name == "vm-worker" # On HotSpot a compiled section is sometimes cut short.
    modules: [java.base/jdk.internal.vm.annotation]
    flags: [-XX:-RestrictReservedStack, -Xss256k, "${mode}"]
    matrix: {mode: [-Xint, -Xbatch]}

  - id: structured-locking
    summary: A method may neither keep a lock nor release its caller's
    main: runtime.StructuredLocking

  - id: live-frames
    summary: A stack walk shows an interpreted frame's locals, operands and monitors
    main: runtime.LiveFrames
    flags: [-Xint, --add-opens=java.base/java.lang=ALL-UNNAMED]

  - id: refused-start
    summary: A thread that the system refuses stays new
    main: runtime.RefusedThreadStart

  - id: truncated-mapping
    summary: An access past the end of a mapped file is an InternalError
    main: runtime.TruncatedMapping
    flags: [-Xbatch]

  - id: footprint
    summary: A thread takes about its stack in writable memory
    main: runtime.ThreadFootprint
