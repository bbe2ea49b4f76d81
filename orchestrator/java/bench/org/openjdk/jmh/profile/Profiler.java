package org.openjdk.jmh.profile;

/** Only for sources that name it: see {@link org.openjdk.jmh.runner.Runner}. */
public interface Profiler {}
