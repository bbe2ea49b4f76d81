defaults:
  library: [../../java, ../../java/25]
  tags: [foreign, stress]
  requires: jdk.version.major >= 25
  flags: [--enable-native-access=ALL-UNNAMED, -Xmx64m]
  resources: {cpus: 2}

tests:
  - id: downcalls
    summary: Structs, errno and arrays stay right while the heap moves
    main: foreign.DowncallsUnderCollection
    tags: [gc]

  - id: blocked
    summary: A thread that waits in C holds up no collection, and survives the invalidation of its code
    main: foreign.BlockedDowncall
    flags: [-Xbatch]

  - id: nested-upcalls
    summary: Collections and stack walks see every Java frame between C frames
    main: foreign.NestedUpcalls
    tags: [gc]

  - id: native-threads
    summary: An upcall attaches a thread that C has made, until it ends
    main: foreign.NativeThreads
    tags: [threads]

  - id: virtual-threads
    summary: A virtual thread moves between downcalls, and is pinned in an upcall
    main: foreign.VirtualCallers
    tags: [threads]

  - id: stub-churn
    summary: An upcall stub is freed with its arena
    main: foreign.StubChurn
    flags: [-XX:ReservedCodeCacheSize=12m]
