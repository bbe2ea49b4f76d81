package findings;

import checks.Check;
import java.util.Arrays;

/** Two arrays are compared as they were at the call, whatever is stored right after it. */
public final class EqualsBeforeStore {
    private EqualsBeforeStore() {}

    private static boolean compareAndOverwrite(int index) {
        byte[] left = new byte[20];
        byte[] right = new byte[20];
        left[index & 15] = 0;
        boolean wereEqual = Arrays.equals(left, right);
        left[index & 15] += 1;
        right[0] = (byte) index;
        return wereEqual;
    }

    public static void main(String[] args) {
        for (int call = 1; call <= 50_000; call++) {
            Check.that(compareAndOverwrite(call), "the arrays were equal before the store");
        }
    }
}
