defaults:
  library: [../../java]
  tags: [compiler]
  whitebox: true
  requires: >-
    vm.compMode == "Xmixed" & vm.compiler1.enabled & vm.compiler2.enabled
    & vm.opt.DeoptimizeALot != true & vm.opt.StressTiers != true

tests:
  - id: compilation-control
    summary: Compilations can be held back, forbidden and hastened
    main: compiler.CompilationControl
    flags: [-XX:+IgnoreUnrecognizedVMOptions, -XX:-UseCounterDecay, "-XX:CompileCommand=compileonly,compiler.Subject$Methods::*"]

  - id: flag-access
    summary: Flags can be read and set by name and type
    main: compiler.FlagAccess
    flags: [-Xbatch, -Xmx64m, -XX:-UseOnStackReplacement, -XX:TieredStopAtLevel=3, -XX:ReservedCodeCacheSize=32m, -XX:CompileThresholdScaling=1.5]

  - id: embedded-objects
    summary: Young and full collections update what compiled code holds
    main: compiler.EmbeddedObjects
    tags: [gc]
    flags: ["-XX:CompileCommand=compileonly,compiler.EmbeddedObjects$Holder::*"]

  - id: inline-caches
    summary: A compiled interface call follows its receivers, and forgets those that are unloaded
    main: compiler.InlineCaches
    tags: [gc]
    flags: ["-XX:CompileCommand=compileonly,compiler.InlineCaches::call"]

  - id: chosen-locks
    summary: A method is compiled whichever way the object of its synchronized block was chosen
    main: compiler.ChosenLocks
    # HotSpot leaves a method that locks one object twice to the interpreter.
    requires: >-
      vm.name == "vm-worker" & vm.compMode == "Xmixed" & vm.compiler2.enabled
      & vm.opt.DeoptimizeALot != true & vm.opt.StressTiers != true
    flags: ["-XX:CompileCommand=compileonly,compiler.ChosenLocks::*"]

  - id: compilation-limits
    summary: Directives, the recompilation cutoff and a complete profile change what is compiled
    main: compiler.CompilationLimits
    flags: [-XX:PerMethodRecompilationCutoff=2, "-XX:CompileCommand=compileonly,compiler.CompilationLimits::*"]
