package mlvm;

import checks.Check;
import checks.Together;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import stressctl.Stresser;

/**
 * What a thread writes before a release, a reader sees after the matching acquire: no compiler hoists or reorders it.
 */
public final class MessagePassing {
    private static final VarHandle FLAG = MethodHandles.arrayElementVarHandle(long[].class);
    private static final long MESSAGES = 50_000;

    private final long[] flag = new long[1];
    private long before;
    private long[] payload = {0};

    private MessagePassing() {}

    private void write() {
        for (long message = 1; message <= MESSAGES; message++) {
            before = message;
            FLAG.setRelease(flag, 0, message);
        }
        payload = new long[] {MESSAGES};
        FLAG.setVolatile(flag, 0, MESSAGES + 1);
    }

    private void readAcquiring() {
        for (long seen = 0; seen <= MESSAGES; seen = (long) FLAG.getAcquire(flag, 0)) {
            Check.that(before >= seen, "the write before a release is visible after the acquire");
        }
    }

    private void readOpaquely() {
        for (long latest = 0; latest <= MESSAGES; ) {
            long seen = (long) FLAG.getOpaque(flag, 0);
            Check.that(seen >= latest, "opaque reads of one variable never go back");
            latest = seen;
        }
        VarHandle.acquireFence();
    }

    private void play(int role) {
        switch (role == 0 ? 0 : 2 - role % 2) {
            case 0 -> write();
            case 1 -> readAcquiring();
            default -> readOpaquely();
        }
        Check.equal(MESSAGES, payload[0], "the last payload");
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(800).repeat(random -> Together.run(1 + Stresser.threads(2), new MessagePassing()::play));
    }
}
