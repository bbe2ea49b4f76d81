package org.openjdk.jmh.profile;

public interface CompilerProfiler extends Profiler {}
