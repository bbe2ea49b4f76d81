# Each source holds several jcstress tests, and each of those is a test here.
defaults:
  tags: [memory-model]
tests:
  - id: volatiles
    source: ../../java/memory/Volatiles.java
  - id: publication
    source: ../../java/memory/Publication.java
  - id: atomicity
    source: ../../java/memory/Atomicity.java
  - id: locks
    source: ../../java/memory/Locks.java
  - id: access-modes
    source: ../../java/memory/AccessModes.java
    requires: jdk.version.major >= 9
  - id: progress
    source: ../../java/memory/Progress.java
