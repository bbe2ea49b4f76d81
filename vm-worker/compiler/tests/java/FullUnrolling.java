final class FullUnrolling {
    public static int arrayGoesWithItsLoops(int x) {
        int[] powers = new int[3];
        for (int i = 0; i < powers.length; i++) {
            powers[i] = x << i;
        }
        int sum = 0;
        for (int i = 2; i >= 0; i--) {
            sum ^= powers[i];
        }
        return sum;
    }

    public static int nestWithBranch(int x) {
        for (int row = 0; row < 2; row++) {
            for (int column = 0; column < 2; column++) {
                if (row != column) {
                    x = x * x + row;
                }
            }
        }
        return x;
    }

    public static int keptForItsSecondExit(int x) {
        for (int i = 0; i < 3; i++) {
            x *= x;
            if (x == 81) {
                return i;
            }
        }
        return x;
    }
}
