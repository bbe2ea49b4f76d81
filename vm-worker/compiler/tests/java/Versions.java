/** A branch that never changes is taken before its loop, and one that only the first iteration takes is peeled off. */
final class Versions {
    boolean isEmpty;
    int product;

    public static int unswitched(int count, boolean triples) {
        int result = 1;
        for (int i = 0; i < count; i++) {
            result = triples ? result * 3 / 7 : result / 5 + i;
        }
        return result;
    }

    public void peeled(int count) {
        for (int i = 0; i < count; i++) {
            if (isEmpty) {
                isEmpty = false;
                product = i;
            } else {
                product *= i;
            }
        }
    }
}
