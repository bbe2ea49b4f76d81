package org.openjdk.jmh.profile;

public interface StackProfiler extends Profiler {}
