package jfr;

import checks.Check;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;

/** The steps that tests of the flight recorder share. */
final class Recordings {
    private Recordings() {}

    /** Records these events, however short, while the action runs. */
    static List<RecordedEvent> during(Check.Action action, String... names) throws Throwable {
        try (Recording recording = new Recording()) {
            for (String name : names) {
                recording.enable(name).withoutThreshold().withStackTrace();
            }
            return during(action, recording);
        }
    }

    static List<RecordedEvent> during(Check.Action action, Recording recording) throws Throwable {
        recording.start();
        action.run();
        recording.stop();
        return dump(recording);
    }

    static List<RecordedEvent> dump(Recording recording) throws IOException {
        Path file = Files.createTempFile(Path.of(""), "recording", ".jfr");
        recording.dump(file);
        List<RecordedEvent> events = RecordingFile.readAllEvents(file);
        Files.delete(file);
        return events;
    }

    static List<RecordedEvent> named(String name, List<RecordedEvent> events) {
        return events.stream().filter(event -> event.getEventType().getName().equals(name)).toList();
    }

    /** Those in whose field this class stands. */
    static List<RecordedEvent> naming(String field, Class<?> type, List<RecordedEvent> events) {
        return events.stream()
                .filter(event -> event.hasField(field) && event.getClass(field) != null)
                .filter(event -> event.getClass(field).getName().equals(type.getName()))
                .toList();
    }

    static RecordedEvent only(String subject, List<RecordedEvent> events) {
        Check.equal(1, events.size(), "the number of events for " + subject);
        return events.get(0);
    }

    /** The values of a field, sorted: a file's events are in no order. */
    static List<Integer> numbers(String field, List<RecordedEvent> events) {
        return events.stream().map(event -> event.getInt(field)).sorted().toList();
    }

    static RecordedFrame top(RecordedEvent event) {
        return event.getStackTrace().getFrames().get(0);
    }

    /** The names of the newest frames' methods. */
    static List<String> callers(RecordedEvent event, int count) {
        return event.getStackTrace().getFrames().stream().limit(count).map(it -> it.getMethod().getName()).toList();
    }
}
