package vthreads;

import checks.Check;
import checks.Garbage;
import checks.Together;
import java.util.Random;
import stressctl.Stresser;

/** Virtual and platform threads share a mailbox by wait and notify, with timeouts and interrupts. Nothing is lost. */
public final class MixedMonitors {
    private static final int LETTERS = 150;

    private Long letter;
    private long received;
    private Thread inside;

    private MixedMonitors() {}

    private void waitOnce(Random random) {
        try {
            wait(random.nextInt(2));
        } catch (InterruptedException expected) {
            Check.that(Thread.holdsLock(this), "an interrupted wait holds the monitor again");
        }
    }

    private void dawdle(Random random) {
        Check.same(null, inside, "the other thread inside the monitor");
        inside = Thread.currentThread();
        if (random.nextInt(4) == 0) {
            Thread.yield();
        }
        inside = null;
    }

    private synchronized void send(long value, Random random) {
        while (letter != null) {
            waitOnce(random);
        }
        dawdle(random);
        letter = value;
        notifyAll();
    }

    private void receive(Random random) {
        synchronized (this) {
            while (letter == null) {
                waitOnce(random);
            }
            dawdle(random);
            received += letter;
            letter = null;
            notifyAll();
        }
    }

    private static void round(Random random) throws Throwable {
        MixedMonitors mailbox = new MixedMonitors();
        Together.Part part = index -> {
            Random own = Stresser.random();
            for (int i = 1; i <= LETTERS; i++) {
                long value = i;
                Descent.through(own.nextInt(6), i,
                        index % 2 == 0 ? () -> mailbox.send(value, own) : () -> mailbox.receive(own));
            }
        };
        Crowd crowd = Crowd.virtual(6, part).add(Thread.ofPlatform().daemon(), 2, part);
        for (int i = 0; i < 20; i++) {
            crowd.threads().get(random.nextInt(8)).interrupt();
            Thread.yield();
        }
        crowd.join();
        Check.equal(4L * LETTERS * (LETTERS + 1) / 2, mailbox.received, "the sum of all letters");
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1000);
        Garbage.during(stresser);
        stresser.repeat(MixedMonitors::round);
    }
}
