package org.openjdk.jmh.profile;

public interface GCProfiler extends Profiler {}
