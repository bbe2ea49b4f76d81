package org.openjdk.jmh.profile;

public interface JavaFlightRecorderProfiler extends Profiler {}
