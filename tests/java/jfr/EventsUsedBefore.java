package jfr;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;

/** The classes of these events are loaded at their first use, which here is before any recorder exists. */
public final class EventsUsedBefore {
    private static final Set<String> EVENTS = Set.of("jdk.ProcessStart", "jdk.ThreadSleep");

    private EventsUsedBefore() {}

    public static void main(String[] args) throws Exception {
        useThem();
        Path file = Files.createTempFile(Path.of(""), "used-before", ".jfr");
        try (Recording recording = new Recording()) {
            EVENTS.forEach(name -> recording.enable(name).withoutThreshold());
            recording.start();
            useThem();
            recording.dump(file);
        }
        Set<String> recorded = new TreeSet<>();
        RecordingFile.readAllEvents(file).forEach(event -> recorded.add(event.getEventType().getName()));
        if (!recorded.containsAll(EVENTS)) {
            throw new AssertionError("of " + EVENTS + " only these were recorded: " + recorded);
        }
    }

    private static void useThem() throws Exception {
        new ProcessBuilder("true").start().waitFor();
        Thread.sleep(1);
    }
}
