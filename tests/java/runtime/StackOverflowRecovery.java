package runtime;

import checks.Check;
import stressctl.Stresser;

/** Stacks of any size overflow as an error that unwinds every frame, runs every finally and releases every lock. */
public final class StackOverflowRecovery {
    private int entered;
    private int left;

    private StackOverflowRecovery() {}

    private void plain() {
        entered++;
        try {
            plain();
        } finally {
            left++;
        }
    }

    private synchronized double locked(long a, double b, Object c) {
        entered++;
        try {
            synchronized (c) {
                return locked(a + 1, b * 0.5, new int[2]) + a + b;
            }
        } finally {
            left++;
        }
    }

    /** Overflows again in the handlers nearest the end of the stack. */
    private void retrying(int[] retries) {
        try {
            retrying(retries);
        } catch (StackOverflowError overflow) {
            if (retries[0]-- > 0) {
                plain();
            }
            throw overflow;
        }
    }

    private static int overflow(int way, long stackBytes) throws InterruptedException {
        StackOverflowRecovery diver = new StackOverflowRecovery();
        Check.Action dive = switch (way) {
            case 0 -> diver::plain;
            case 1 -> () -> diver.locked(0, 1, diver);
            default -> () -> diver.retrying(new int[] {50});
        };
        Thread thread = new Thread(null, () -> {
            StackOverflowError error = Check.fails(StackOverflowError.class, "endless recursion", dive);
            Check.alike(StackOverflowRecovery.class.getName(), error.getStackTrace()[5].getClassName(),
                    "a frame near the top");
            Check.that(!Thread.holdsLock(diver), "unwinding releases the lock");
        }, "diver", stackBytes);
        thread.start();
        thread.join();
        Check.equal(diver.entered, diver.left, "finally blocks that ran");
        return diver.entered;
    }

    public static void main(String[] args) throws Throwable {
        // A compiled frame may be a tenth of an interpreted one, so the sizes are far apart.
        Check.that(overflow(0, 256 << 10) < overflow(0, 8 << 20), "a larger stack holds more frames");
        Stresser stresser = new Stresser(1000);
        stresser.spawn("starter", 2, random -> overflow(random.nextInt(3), 256 + random.nextInt(512) << 10));
        stresser.finish();
    }
}
