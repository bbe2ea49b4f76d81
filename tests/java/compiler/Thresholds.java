package compiler;

import checks.Check;

/** A method is compiled no sooner than its scaled threshold, and not much later. */
public final class Thresholds {
    /** Counters are looked at only now and then: HotSpot's interpreter does so every 128 calls, before scaling. */
    private static final double SLACK = 2;

    private Thresholds() {}

    public static void main(String[] args) {
        double threshold = Integer.parseInt(args[0]) * Double.parseDouble(args[1]);
        Subject subject = Subject.named("staticMethod");
        int calls = 0;
        while (Jit.level(subject.method()) == Jit.INTERPRETED && calls < Subject.ENOUGH_CALLS) {
            subject.callOnce();
            calls++;
        }
        System.out.println("compiled after " + calls + " calls");
        Check.that(calls >= threshold && calls <= SLACK * threshold, "the first compilation follows call " + threshold);
    }
}
