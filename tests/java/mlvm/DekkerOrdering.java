package mlvm;

import checks.Check;
import checks.Together;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicIntegerArray;
import stressctl.Stresser;

/** Two threads each raise their own call site and then call the other's. At least one must find the other raised. */
public final class DekkerOrdering {
    private static final MethodHandle LOWERED = Handles.returning(0);
    private static final MethodHandle RAISED = Handles.returning(1);
    private static final int PAIRS = 500;

    private final CallSite[][] sites = new CallSite[2][PAIRS];
    private final MethodHandle[][] invokers = new MethodHandle[2][PAIRS];
    private final int[][] seen = new int[2][PAIRS];
    private final AtomicIntegerArray position = new AtomicIntegerArray(2);

    private DekkerOrdering(String kind) {
        for (int side = 0; side < 2; side++) {
            for (int pair = 0; pair < PAIRS; pair++) {
                sites[side][pair] = Handles.callSite(kind, LOWERED);
                invokers[side][pair] = sites[side][pair].dynamicInvoker();
            }
        }
    }

    private void play(int side) throws Throwable {
        for (int pair = 0; pair < PAIRS; pair++) {
            // The wait is bounded: keeping step sharpens the race, but on one CPU it cannot be had.
            position.set(side, pair);
            for (int spin = 0; spin < 200 && position.get(1 - side) < pair; spin++) {
                Thread.onSpinWait();
            }
            CallSite own = sites[side][pair];
            Handles.publish(own, RAISED);
            if (own instanceof MutableCallSite) {
                // syncAll binds a reader only from that reader's next synchronization.
                VarHandle.fullFence();
            }
            seen[side][pair] = (int) invokers[1 - side][pair].invokeExact();
        }
    }

    public static void main(String[] args) throws Throwable {
        long[] outcomes = new long[4];
        new Stresser(1000).repeat(random -> {
            DekkerOrdering game = new DekkerOrdering(args[0]);
            Together.run(2, game::play);
            for (int pair = 0; pair < PAIRS; pair++) {
                outcomes[game.seen[0][pair] * 2 + game.seen[1][pair]]++;
            }
            Check.equal(0, outcomes[0], "pairs in which neither thread saw the other");
        });
        System.out.printf("first alone %d, second alone %d, both %d%n", outcomes[2], outcomes[1], outcomes[3]);
    }
}
