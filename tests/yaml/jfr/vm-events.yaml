defaults:
  library: [../../java]
  tags: [jfr]

tests:
  - id: heap
    summary: Allocations have their class, size and place, and collections their cause and time
    main: jfr.HeapEvents
    tags: [gc]

  - id: threads
    summary: A running thread is sampled, and one that waits says what for
    main: jfr.ThreadEvents

  - id: used-before
    summary: An event of the library is recorded though the program has used it before the recording began
    main: jfr.EventsUsedBefore

  - id: compiler
    summary: A compilation is reported, and so is its failed speculation
    main: jfr.CompilerEvents
    tags: [compiler]
    whitebox: true
    requires: >-
      vm.compMode == "Xmixed" & vm.compiler1.enabled & vm.compiler2.enabled
      & vm.opt.DeoptimizeALot != true & vm.opt.StressTiers != true
    flags: [-Xbatch, "-XX:CompileCommand=compileonly,jfr.CompilerEvents::*er"]

  - id: full-code-cache
    summary: A compilation that finds no room is reported
    main: jfr.FullCodeCache
    tags: [compiler, code-cache]
    whitebox: true
    requires: vm.name == "vm-worker" & vm.compiler1.enabled
    flags: [-Xbatch, -XX:ReservedCodeCacheSize=8m, "-XX:CompileCommand=compileonly,jfr.FullCodeCache::subject"]
