package agents;

import checks.Check;
import java.util.function.IntSupplier;
import stressctl.Stresser;

/** A frame keeps the code and constants that it began with, and can still link its call sites, while its class changes. */
public final class ObsoleteFrames {
    static final class Subject {
        private Subject() {}

        static int current() {
            return Agent.STAMP;
        }

        /** Returns its own stamp. Each version's two call sites are first reached after the action. */
        static int around(Runnable action, int depth) {
            int own = Agent.STAMP;
            if (depth > 0) {
                Check.that(around(action, depth - 1) >= own, "a new call runs no older version than its caller");
            }
            action.run();
            IntSupplier lambda = () -> Agent.STAMP;
            int stamp = Agent.STAMP;
            Check.equal(own, Integer.parseInt("" + stamp), "a constant of the running version");
            Check.that(lambda.getAsInt() >= own && current() >= own, "calls from an old frame run no older version");
            return own;
        }
    }

    private static int version;

    private ObsoleteFrames() {}

    private static synchronized void redefine() {
        try {
            Agent.redefine(++version, Subject.class);
        } catch (Exception failure) {
            throw new AssertionError(failure);
        }
        Check.equal(Agent.STAMP + version, Subject.current(), "the stamp after a redefinition");
    }

    public static void main(String[] args) throws Throwable {
        Agent.get();
        Stresser stresser = new Stresser(1500);
        stresser.spawn("caller", 2, random -> {
            for (int i = 0; i < 1_000; i++) {
                Subject.around(Thread::onSpinWait, 2);
            }
        });
        stresser.repeat(random -> {
            int before = Subject.current();
            Check.equal(before, Subject.around(ObsoleteFrames::redefine, random.nextInt(3)), "the oldest frame's stamp");
            Thread.sleep(random.nextInt(40));
        });
    }
}
