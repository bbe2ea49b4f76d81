package org.openjdk.jmh;

import java.io.IOException;

/** Only for sources that name it: see {@link org.openjdk.jmh.runner.Runner}. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException {
        throw new UnsupportedOperationException("org.openjdk.jmh.Main is not supported; use `stressctl run FILE.java`");
    }
}
