package org.openjdk.jmh.profile;

public interface DTraceAsmProfiler extends Profiler {}
