defaults:
  library: [../../java]
  tags: [mlvm, agents, stress]
  modules: [java.instrument, jdk.attach]
  flags: -Djdk.attach.allowAttachSelf
  resources: {cpus: 2}

tests:
  # With C1, HotSpot sometimes goes on running an old version that it has inlined through a constant method handle.
  - id: monotonic-versions
    summary: Hot callers, handles and call sites never run a version that was replaced before their call
    matrix: {tiered: ["+", "-"]}
    flags: -XX:${tiered}TieredCompilation
    requires: vm.name != "hotspot" | "${tiered}" == "-"
    steps:
      - driver: agents.Agent
      - main: agents.MonotonicVersions
        flags: -javaagent:agent.jar

  - id: retransformed-and-unloaded
    summary: Threads retransform classes behind method handles at the same time, and those classes unload
    main: agents.RetransformedAndUnloaded
    matrix: {tiered: ["+", "-"]}
    flags: -XX:${tiered}TieredCompilation
    requires: vm.name != "hotspot" | "${tiered}" == "-"

  - id: obsolete-frames
    summary: A running frame keeps its constants and links its call sites while its class is redefined
    main: agents.ObsoleteFrames
