defaults:
  library: [../../java]
  tags: [jfr]

tests:
  - id: user-events
    summary: A program's events are read back as committed, and obey thresholds, settings and registration
    main: jfr.UserEvents

  - id: late-recording
    summary: A loop that was compiled while nothing was recorded commits its events from the first turn of a recording
    main: jfr.LateRecording
    flags: [-Xbatch, '-XX:CompileCommand=dontinline,jfr.LateRecording::startIfDue']

  - id: overlapping
    summary: Each of several recordings has the events of its own time
    main: jfr.OverlappingRecordings

  - id: streaming
    summary: A stream delivers events while their chunk is open
    main: jfr.Streaming

  - id: start-up
    summary: Recordings from the command line are written at exit
    steps:
      - main: jfr.StartUp
        flags:
          - -XX:StartFlightRecording=filename=default.jfr
          - -XX:StartFlightRecording:filename=profile.jfr,settings=profile
          - -XX:FlightRecorderOptions=stackdepth=5
        expect:
          stdout: ['\[jfr,startup\] Started recording 2']
      - main: jfr.StartUp
        args: [default.jfr, profile.jfr]

  - id: unloaded-classes
    summary: Classes are unloaded during a recording, and its events still describe them
    main: jfr.UnloadedClasses
    tags: [gc]

  - id: chunks-under-load
    summary: No event is lost, doubled or parted from its constants when chunks end under their writers
    main: jfr.ChunksUnderLoad
    requires: vm.name == "vm-worker"
    resources: {cpus: 2}
    flags: [-XX:FlightRecorderOptions=threadbuffersize=4k]

  - id: lost-events
    summary: A recording in memory keeps the newest events, and counts the others
    main: jfr.LostEvents
    requires: vm.name == "vm-worker"
    flags: [-XX:FlightRecorderOptions=memorysize=1m]

  - id: unwritable
    summary: A recording that cannot be written is an exception in the program
    main: jfr.UnwritableRecording
    requires: vm.name == "vm-worker"
    flags: [-XX:FlightRecorderOptions=repository=chunks]
    args: [chunks]
