package org.openjdk.jmh.profile;

public interface LinuxPerfAsmProfiler extends Profiler {}
