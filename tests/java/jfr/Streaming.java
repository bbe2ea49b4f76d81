package jfr;

import checks.Check;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import jdk.jfr.Event;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingStream;

/** A stream delivers events while their chunk is open, also of a class that is loaded after it has started. */
public final class Streaming {
    static final class Late extends Event {
        String text = "late";
    }

    private Streaming() {}

    public static void main(String[] args) throws Exception {
        BlockingQueue<RecordedEvent> received = new LinkedBlockingQueue<>();
        try (RecordingStream stream = new RecordingStream()) {
            stream.setReuse(false);
            stream.onEvent(received::add);
            stream.startAsync();

            Numbered.emit(1);
            Check.equal(1, received.take().getInt("number"), "the first event");
            new Late().commit();
            RecordedEvent late = received.take();
            Check.alike("late", late.getString("text"), "the event of the next flush");
            Check.alike("main", Recordings.top(late).getMethod().getName(), "its top frame");
        }
    }
}
