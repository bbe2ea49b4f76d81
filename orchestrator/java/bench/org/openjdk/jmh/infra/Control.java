package org.openjdk.jmh.infra;

/** Tells a benchmark where the iteration stands, so that it need not wait for a partner that has stopped. */
public class Control {
    public volatile boolean startMeasurement;
    public volatile boolean stopMeasurement;
}
