package findings;

import checks.Check;
import java.util.Arrays;

/** An iteration reads the element that an earlier one wrote, whatever else the loop does beside that. */
public final class CarriedElement {
    private static final int LENGTH = 400;

    private CarriedElement() {}

    private static void run(float[] carried, int[] widened, short[] narrow, int count) {
        for (int i = 0; i < count; i++) {
            widened[i] = narrow[i];
            carried[i + 2] = carried[i + 16] - carried[i];
        }
    }

    private static float[] result() {
        float[] carried = new float[LENGTH];
        for (int i = 0; i < LENGTH; i++) {
            carried[i] = i * i;
        }
        run(carried, new int[LENGTH], new short[LENGTH], LENGTH - 100);
        return carried;
    }

    public static void main(String[] args) {
        float[] first = result();
        for (int call = 0; call < 3000; call++) {
            Check.that(Arrays.equals(first, result()), "the elements are those of the first call");
        }
    }
}
