package org.openjdk.jmh.runner;

public class RunnerException extends Exception {
    private static final long serialVersionUID = 1;

    public RunnerException(String message) {
        super(message);
    }
}
