# The short profile. The full grid is --param methods=256,512,1024.
tests:
  - id: sparse
    summary: Calls through reflection to compiled methods that lie together, or in groups far apart
    tags: [bench, code-cache]
    library: ../../java
    main: bench.sparse.SparseCodeCache
    whitebox: true
    requires: vm.compMode == "Xmixed" & vm.compiler2.enabled
    timeout: 5m
    flags:
      - -XX:+UnlockExperimentalVMOptions
      - -XX:CompileCommand=dontinline,bench.sparse.DecimalSum::add
      - -XX:-UseCodeCacheFlushing
      - -XX:-TieredCompilation
      - -XX:+SegmentedCodeCache
      - -XX:ReservedCodeCacheSize=512m
      - -XX:InitialCodeCacheSize=512m
      - -XX:+UseSerialGC
      - -XX:+PrintCodeCache
    bench:
      forks: 3
      # Reflection's accessors are compiled after some 10,000 operations, which take longer with more methods.
      warmup: {iterations: 20, time: "${methods}ms"}
      measurement: {iterations: 5, time: 200ms}
      params:
        methods: [256]
        region: [2097152]
        groups: [1, 32, 64, 128]
