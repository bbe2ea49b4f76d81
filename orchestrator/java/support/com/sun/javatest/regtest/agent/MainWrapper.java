package com.sun.javatest.regtest.agent;

import stressctl.jtreg.MainMethod;
import stressctl.jtreg.Wrapper;

/**
 * The part of {@link Wrapper} that a test can see. OpenJDK's tests know their harness by these two class names: some
 * look for the first in {@code sun.java.command}, and those that check their own stack expect only the second on it.
 */
public final class MainWrapper {
    private MainWrapper() {}

    public static void main(String[] command) throws ReflectiveOperationException {
        Wrapper wrapper = new Wrapper(command);
        wrapper.runToExit(new MainTask(wrapper));
    }

    private static final class MainTask implements Runnable {
        private final Wrapper wrapper;

        MainTask(Wrapper wrapper) {
            this.wrapper = wrapper;
        }

        @Override
        public void run() {
            try {
                MainMethod main = wrapper.findMain();
                main.method.invoke(main.receiver, main.arguments);
            } catch (Throwable thrown) {
                wrapper.exitFor(thrown);
            }
        }
    }
}
