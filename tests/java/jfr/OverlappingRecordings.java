package jfr;

import checks.Check;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** Each recording has the events of its own time, whether it is on disk or in memory, running or stopped. */
public final class OverlappingRecordings {
    private OverlappingRecordings() {}

    private static void check(List<Integer> expected, List<RecordedEvent> events, String subject) {
        Check.alike(expected, Recordings.numbers("number", events), subject);
        events.forEach(event -> Check.alike(List.of("emit"), Recordings.callers(event, 1), subject + ": a top frame"));
    }

    public static void main(String[] args) throws Exception {
        try (Recording first = new Recording(); Recording second = new Recording()) {
            Numbered.emit(0);
            first.start();
            Numbered.emit(1);
            second.start();
            Numbered.emit(2);
            check(List.of(1, 2), Recordings.dump(first), "a dump of the running recording");
            Numbered.emit(3);
            first.stop();
            Numbered.emit(4);
            second.stop();
            Numbered.emit(5);
            check(List.of(1, 2, 3), Recordings.dump(first), "the first recording");
            check(List.of(2, 3, 4), Recordings.dump(second), "the second recording");
        }

        try (Recording inMemory = new Recording()) {
            inMemory.setToDisk(false);
            inMemory.start();
            Numbered.emit(6);
            check(List.of(6), Recordings.dump(inMemory), "a dump of the recording in memory");
            Numbered.emit(7);
            Path destination = Path.of("memory.jfr");
            inMemory.setDestination(destination);
            inMemory.stop();
            check(List.of(7), RecordingFile.readAllEvents(destination), "what was still in memory");
        }
    }
}
