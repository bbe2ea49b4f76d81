package jfr;

import checks.Check;
import java.util.stream.IntStream;
import jdk.jfr.Recording;

/** The process's first recording starts under a frame whose compiled code has left the events out. */
public final class LateRecording {
    private static final int QUIET_TURNS = 300_000;
    private static final int TURNS = QUIET_TURNS + 100;

    private LateRecording() {}

    /** It is not inlined, so that its new branch does not itself end the caller's code. */
    private static void startIfDue(Recording recording, int turn) {
        if (turn == QUIET_TURNS) {
            recording.start();
        }
    }

    public static void main(String[] args) throws Exception {
        try (Recording recording = new Recording()) {
            for (int turn = 0; turn < TURNS; turn++) {
                startIfDue(recording, turn);
                Numbered.emit(turn);
            }
            recording.stop();
            Check.alike(IntStream.range(QUIET_TURNS, TURNS).boxed().toList(),
                    Recordings.numbers("number", Recordings.dump(recording)), "the recorded turns");
        }
    }
}
