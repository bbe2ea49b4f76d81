package findings;

import checks.Check;
import java.util.Arrays;

/** An array's hash is of the elements that it had at the call, whatever is stored right after it. */
public final class HashBeforeStore {
    private static final int[] CELLS = new int[24];

    private HashBeforeStore() {}

    private static int hashAndOverwrite(int index, int value) {
        int hash = Arrays.hashCode(CELLS);
        CELLS[index & 7] = value;
        return hash;
    }

    private static int hashByDefinition() {
        int hash = 1;
        for (int cell : CELLS) {
            hash = 31 * hash + cell;
        }
        return hash;
    }

    public static void main(String[] args) {
        for (int call = 1; call <= 50_000; call++) {
            Check.equal(hashByDefinition(), hashAndOverwrite(call, call), "the hash before the store");
        }
    }
}
