defaults:
  library: [../../java]
  tags: [mlvm, indy]

tests:
  - id: racing-bootstraps
    summary: Threads that link one site at once agree on the outcome
    main: mlvm.RacingBootstraps
    tags: [stress]

  - id: bootstrap-errors
    summary: A failed bootstrap gives the specified error, then and ever after
    main: mlvm.BootstrapErrors

  - id: bootstrap-arguments
    summary: Static arguments of every kind arrive in order
    main: mlvm.BootstrapArguments

  - id: dynamic-constants
    summary: Dynamic constants resolve lazily, once and through each other
    main: mlvm.DynamicConstants

  - id: lambda-factories
    summary: Lambdas made in parallel capture and adapt their arguments
    main: mlvm.LambdaFactories
    tags: [stress]

  - id: concatenation-recipes
    summary: Random concatenation recipes agree with a StringBuilder
    main: mlvm.ConcatenationRecipes

  - id: pattern-switches
    summary: Switches on types, constants and records choose the case that a search of their labels finds
    library: [../../java, ../../java/21]
    requires: jdk.version.major >= 21
    main: mlvm.PatternSwitches
    tags: [stress]

  - id: generated-call-sites
    summary: Expressions that the class-file API writes as call sites and dynamic constants give what Java gives
    library: [../../java, ../../java/25]
    requires: jdk.version.major >= 25
    main: mlvm.GeneratedCallSites
    tags: [stress]
