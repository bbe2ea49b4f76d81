import java.util.Arrays;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** Compiled frames go on at another address, where they read references in every way that an instruction can. */
public class MovedFrames {
    static final ContinuationScope SCOPE = new ContinuationScope("moved");
    static long sum;

    static void pause() {
        Continuation.yield(SCOPE);
    }

    static void work(int[] numbers, byte[] bytes, Object first, Object second, int round) {
        Arrays.fill(numbers, 1, 17, round);
        int[] fresh = new int[20];
        fresh[round % 20] = round;
        pause();
        sum = sum * 31 + Arrays.hashCode(numbers);
        sum = sum * 31 + Arrays.hashCode(fresh);
        if (round % 4 == 2) {
            pause();
        }
        sum = sum * 31 + (first == second ? 1 : 0) + Arrays.mismatch(bytes, new byte[40]);
    }

    /** Overwrites the stack where the frames were, and resumes them deeper down. */
    static long resume(Continuation continuation, int depth) {
        if (depth == 0) {
            continuation.run();
            return 0;
        }
        return resume(continuation, depth - 1) + depth;
    }

    public static void main(String[] args) {
        Continuation continuation = new Continuation(SCOPE, () -> {
            for (int round = 0; round < 8_000; round++) {
                byte[] bytes = new byte[40];
                bytes[round % 40] = 1;
                work(new int[20], bytes, SCOPE, round % 3 == 0 ? SCOPE : bytes, round);
            }
        });
        for (int turn = 0; !continuation.isDone(); turn++) {
            resume(continuation, turn % 5 * 30);
        }
        System.out.println(sum);
    }
}
