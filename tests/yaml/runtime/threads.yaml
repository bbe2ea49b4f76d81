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
