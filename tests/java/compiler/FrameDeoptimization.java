package compiler;

import checks.Await;
import checks.Check;
import checks.Together;
import java.lang.reflect.Method;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import stressctl.Stresser;

/** Frames that are deoptimized in mid-call keep their values, their locks and the objects that were never allocated. */
public final class FrameDeoptimization {
    static final class Frames {
        static final class Pair {
            long left;
            double right;
        }

        static long outer(Object lock, int seed, Runnable pause) {
            long wide = seed * 0x1_0000_0001L;
            Pair pair = new Pair();
            pair.right = seed / 4.0;
            synchronized (lock) {
                // The first operand waits on the stack across the call.
                return (wide ^ 5) + inner(pair, lock, seed * 0.5f, pause) + pair.left;
            }
        }

        static long inner(Pair pair, Object lock, float half, Runnable pause) {
            synchronized (pair) {
                pair.left = 3;
                pause.run();
                pair.left += (long) (pair.right * 4);
                return Thread.holdsLock(lock) ? (long) (half * 2) : Long.MIN_VALUE;
            }
        }
    }

    private static final Method OUTER = Jit.method(Frames.class, "outer");
    private static final Runnable PAUSE = FrameDeoptimization::pause;

    private static volatile Runnable duringPause;

    private FrameDeoptimization() {}

    private static void pause() {
        Runnable action = duringPause;
        if (action != null) {
            action.run();
        }
    }

    private static void call(int seed) {
        Object lock = new Object();
        Check.equal((seed * 0x1_0000_0001L ^ 5) + seed + 3 + seed, Frames.outer(lock, seed, PAUSE), "the result");
        Check.that(!Thread.holdsLock(lock), "the lock is released");
    }

    private static void prepare(int level) {
        duringPause = null;
        Jit.VM.deoptimizeMethod(OUTER);
        // Otherwise a VM gives up on a method that is deoptimized so often, and will not profile it a second time.
        Jit.VM.clearMethodState(OUTER);
        call(1);
        if (level == Jit.OPTIMIZED) {
            Jit.warmUp(OUTER, () -> call(1));
        } else {
            Jit.compile(OUTER, level);
        }
    }

    private static void deoptimize(int way) {
        switch (way) {
            case 0 -> Jit.VM.deoptimizeMethod(OUTER);
            case 1 -> Jit.VM.deoptimizeAll();
            default -> Check.that(Jit.VM.deoptimizeFrames(true) > 0, "there are compiled frames to deoptimize");
        }
        Check.that(!Jit.VM.isMethodCompiled(OUTER), "the method has lost its code");
        Jit.VM.youngGC();
    }

    /** The last thread to arrive deoptimizes its own frames and those of the others, which are waiting. */
    private static void deoptimizeUnder(int threads, int way, int seed) throws Throwable {
        AtomicInteger arrived = new AtomicInteger();
        AtomicBoolean done = new AtomicBoolean();
        duringPause = () -> {
            if (arrived.incrementAndGet() == threads) {
                deoptimize(way);
                done.set(true);
            }
            Await.until("the frames are deoptimized", done::get);
        };
        Together.run(threads, index -> call(seed + index));
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(700).repeat(random -> {
            for (int way = 0; way < 3; way++) {
                for (int level = Jit.PLAIN; level <= Jit.OPTIMIZED; level++) {
                    prepare(level);
                    deoptimizeUnder(1 + random.nextInt(Stresser.threads(3)), way, random.nextInt(1 << 20));
                }
            }
        });
    }
}
