package org.openjdk.jmh.profile;

public interface ClassloaderProfiler extends Profiler {}
