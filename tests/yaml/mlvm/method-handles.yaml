defaults:
  library: [../../java]
  tags: [mlvm, handles]

tests:
  - id: invocation-cost
    summary: Reflection, handles and invokedynamic cost within an order of magnitude of a direct call
    main: mlvm.InvocationCost
    tags: [indy, timing]
    # The claim is about level 4: below it, `Method.invoke` walks the stack for its caller, on HotSpot too. The stress
    # modes send each allocation to the runtime, or keep methods from level 4.
    requires: >-
      vm.compMode != "Xint" & (vm.opt.TieredStopAtLevel == null | vm.opt.TieredStopAtLevel == 4)
      & vm.opt.GCALot != true & vm.opt.DeoptimizeALot != true & vm.opt.StressTiers != true
    resources: {exclusive: true}

  - id: combinator-chains
    summary: Random trees of combinators agree with a model
    main: mlvm.CombinatorChains
    tags: [stress]

  - id: loop-combinators
    summary: Loops and switches made of handles agree with Java's
    main: mlvm.LoopCombinators

  - id: conversions
    summary: Handles convert between numeric types as casts do
    main: mlvm.Conversions

  - id: wide-signatures
    summary: Long lists of mixed arguments reach their places
    main: mlvm.WideSignatures
    tags: [indy]

  - id: dispatch
    summary: Handles select the method that the instructions select
    main: mlvm.DispatchThroughHandles

  - id: lookup-access
    summary: A lookup finds only what its class may use
    main: mlvm.LookupAccess

  - id: initialization
    summary: The first call of a handle initializes its class, once
    main: mlvm.InitializationThroughHandles

  - id: exceptions
    summary: Exceptions pass through adapters to the first fitting handler
    main: mlvm.ExceptionsThroughHandles

  - id: stack-traces
    summary: Traces and walks show our frames and none of the adapters'
    main: mlvm.StackTracesThroughHandles

  - id: recursion
    summary: Recursion through a call site overflows the stack and recovers
    main: mlvm.RecursionThroughHandles

  - id: under-collection
    summary: Handles and their bound values survive collections
    main: mlvm.HandlesUnderCollection
    tags: [gc, stress]
    flags: [-Xmx64m]
    resources: {cpus: 2}

  - id: method-type-interning
    summary: Equal method types stay one object under collections
    main: mlvm.MethodTypeInterning
    tags: [gc, stress]
    flags: [-Xmx64m]
    resources: {cpus: 2}
