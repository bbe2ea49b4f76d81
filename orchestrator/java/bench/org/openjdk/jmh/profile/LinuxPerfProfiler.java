package org.openjdk.jmh.profile;

public interface LinuxPerfProfiler extends Profiler {}
