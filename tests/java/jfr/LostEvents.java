package jfr;

import checks.Check;
import java.util.List;
import java.util.stream.IntStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;

/** A recording in memory keeps the newest events within its limit, and counts the others. */
public final class LostEvents {
    private static final int EVENTS = 120_000;

    private LostEvents() {}

    public static void main(String[] args) throws Exception {
        try (Recording recording = new Recording()) {
            recording.setToDisk(false);
            recording.enable(Numbered.class).withoutStackTrace();
            recording.enable("jdk.DataLoss");
            recording.start();
            IntStream.range(0, EVENTS).forEach(Numbered::emit);
            List<RecordedEvent> events = Recordings.dump(recording);

            RecordedEvent loss = Recordings.only("the loss", Recordings.named("jdk.DataLoss", events));
            int lost = (int) loss.getLong("events");
            Check.that(lost > 0 && loss.getLong("amount") > lost, "some events are lost, and their bytes counted");
            List<Integer> kept = Recordings.numbers("number", Recordings.named(Numbered.NAME, events));
            Check.that(IntStream.range(lost, EVENTS).boxed().toList().equals(kept),
                    "all but the first " + lost + " are kept, not " + kept.size());
        }
    }
}
