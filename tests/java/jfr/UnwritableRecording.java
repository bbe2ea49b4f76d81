package jfr;

import checks.Check;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.Recording;

/** Whatever keeps a recording from being written, the program gets an exception, and can record again. */
public final class UnwritableRecording {
    private UnwritableRecording() {}

    private static void repositoryIsAFile(Path repository) throws IOException {
        Files.delete(repository);
        Files.createFile(repository);
        try (Recording recording = new Recording()) {
            String message = Check.fails(IllegalStateException.class, "starting", recording::start).getMessage();
            Check.that(message.contains("Could not create chunk"), "the cause is named in: " + message);
        }
        Files.delete(repository);
    }

    private static void deviceIsFull() throws IOException {
        try (Recording recording = new Recording()) {
            recording.setToDisk(false);
            recording.setDestination(Path.of("/dev/full"));
            recording.start();
            Numbered.emit(1);
            String message = Check.fails(IllegalStateException.class, "stopping", recording::stop).getMessage();
            Check.that(message.contains("/dev/full: No space left on device"), "the cause is named in: " + message);
        }
    }

    public static void main(String[] args) throws Throwable {
        repositoryIsAFile(Path.of(args[0]));
        deviceIsFull();
        try (Recording recording = new Recording()) {
            List<Integer> numbers = Recordings.numbers("number", Recordings.during(() -> Numbered.emit(2), recording));
            Check.alike(List.of(2), numbers, "the next recording");
            Path nowhere = Path.of("missing", "recording.jfr");
            Check.fails(java.nio.file.NoSuchFileException.class, "dumping", () -> recording.dump(nowhere));
        }
    }
}
