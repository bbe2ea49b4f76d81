import java.lang.reflect.Field;
import java.util.concurrent.CountDownLatch;
import jdk.internal.misc.Unsafe;

/** What starts a class's initialization, in which order, and what follows when it fails or another thread waits (JVMS 5.5). */
public class Initialization {
    static int note(String event) {
        System.out.println("  " + event);
        return event.length();
    }

    interface Plain { int MARK = note("Plain"); }
    interface Constants { String TEXT = "text"; long NUMBER = 10; int MARK = note("Constants"); }
    interface WithDefault { int MARK = note("WithDefault"); default void run() {} }
    interface Extending extends WithDefault { int OWN = note("Extending"); }

    static class Parent {
        static int inherited = note("Parent");
    }

    static class Child extends Parent implements Plain, Extending {
        static final String CONSTANT = "constant";
        static { note("Child"); }
    }

    static class Ping { static int value = Pong.value + 1; }
    static class Pong { static int value = Ping.value + 10; }

    static class Failing {
        static int value = Integer.parseInt("not a number");
    }

    static class FailingChild extends Failing {}

    static class Fatal {
        static int value = fail();
        static int fail() { throw new AssertionError("errors are not wrapped"); }
    }

    static class Rare {
        static int value = note("Rare") + (hotState += 1000);
    }

    /** Gets hot while it is still being initialized, so compiled code may not assume the final value. */
    static class Slow {
        static final int LIMIT;
        static final long EARLY;

        static {
            long sum = 0;
            for (int i = 0; i < 20_000; i++) {
                sum += limit() + 1;
            }
            EARLY = sum;
            entered.countDown();
            while (!readerStarted) {
                Thread.yield();
            }
            for (int i = 0; i < 50; i++) {
                Thread.yield();
            }
            LIMIT = 7;
        }

        static int limit() { return LIMIT; }
    }

    static final CountDownLatch entered = new CountDownLatch(1);
    static volatile boolean readerStarted;
    static int hotState;

    static int hot(int i) {
        int before = hotState;
        return (i == 19_000 ? Rare.value : 1) + hotState - before;
    }

    static void step(String title, Runnable action) {
        System.out.println(title);
        try {
            action.run();
        } catch (ExceptionInInitializerError e) {
            note("wrapped " + e.getCause());
        } catch (Error e) {
            note(e.toString());
        }
    }

    public static void main(String[] args) throws Exception {
        step("passive uses", () -> note(Child.CONSTANT + new Child[1].length + Child.class.getSimpleName()));
        step("inherited static", () -> Child.inherited++);
        step("instance", Child::new);
        step("interface field", () -> note("value " + Extending.OWN));
        Unsafe unsafe = Unsafe.getUnsafe();
        Field text = Constants.class.getField("TEXT");
        Field number = Constants.class.getField("NUMBER");
        step("constants before initialization", () -> note(
                unsafe.getReference(unsafe.staticFieldBase(text), unsafe.staticFieldOffset(text))
                        + " " + unsafe.getLong(unsafe.staticFieldBase(number), unsafe.staticFieldOffset(number))));
        step("cycle", () -> note(Ping.value + " " + Pong.value));
        step("failure", () -> Failing.value++);
        step("after failure", () -> Failing.value++);
        step("subclass after failure", () -> new FailingChild());
        step("error", () -> Fatal.value++);
        step("from hot code", () -> {
            int sum = 0;
            for (int i = 0; i < 20_000; i++) {
                sum += hot(i);
            }
            note("sum " + sum);
        });

        Thread initializer = new Thread(() -> Slow.limit());
        initializer.start();
        entered.await();
        readerStarted = true;
        System.out.println("a second thread waits: " + Slow.limit() + " " + Slow.EARLY);
        initializer.join();
    }
}
