package jfr;

import checks.Check;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** Without arguments, a program that knows of no recording. With them, checks the files that it has left. */
public final class StartUp {
    private static final int STACK_DEPTH = 5;

    private StartUp() {}

    private static void emitBelow(int frames) {
        if (frames == 0) {
            Numbered.emit(1);
        } else {
            emitBelow(frames - 1);
        }
    }

    public static void main(String[] files) throws Exception {
        if (files.length == 0) {
            emitBelow(2 * STACK_DEPTH);
            System.gc();
        }
        for (String file : files) {
            List<RecordedEvent> events = RecordingFile.readAllEvents(Path.of(file));
            RecordedEvent own = Recordings.only("the program's event", Recordings.named(Numbered.NAME, events));
            Check.equal(STACK_DEPTH, own.getStackTrace().getFrames().size(), "the frames");
            Check.that(own.getStackTrace().isTruncated(), "the stack trace is marked as cut");
            for (String name : List.of("GarbageCollection", "ActiveSetting", "GCHeapConfiguration", "OSInformation")) {
                Check.that(!Recordings.named("jdk." + name, events).isEmpty(), file + " has jdk." + name);
            }
            String arguments = Recordings.named("jdk.JVMInformation", events).get(0).getString("jvmArguments");
            Check.that(arguments.contains("filename=" + file), "the VM's arguments are in: " + arguments);
        }
    }
}
