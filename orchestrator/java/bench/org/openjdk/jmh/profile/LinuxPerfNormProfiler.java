package org.openjdk.jmh.profile;

public interface LinuxPerfNormProfiler extends Profiler {}
