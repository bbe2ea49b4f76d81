package org.openjdk.jmh.profile;

public interface AsyncProfiler extends Profiler {}
