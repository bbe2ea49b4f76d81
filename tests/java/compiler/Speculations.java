package compiler;

import checks.Check;
import java.lang.reflect.Method;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * Optimized code that meets a case its profile never saw gives the right answer, and stops trapping if the case
 * recurs.
 */
public final class Speculations {
    static final class Bets {
        static int branch(int value) {
            return value >= 0 ? value + 1 : value * 7;
        }

        static int select(int value) {
            return switch (value) {
                case 1 -> 10;
                case 2 -> 20;
                case 3 -> 35;
                default -> -1;
            };
        }

        static int receiver(Number number) {
            return number.intValue() + 1;
        }

        static int guarded(Object array, int index, int divisor) {
            try {
                return ((int[]) array)[index] / divisor;
            } catch (NullPointerException absent) {
                return -1;
            } catch (ClassCastException mistyped) {
                return -2;
            } catch (ArrayIndexOutOfBoundsException outside) {
                return -3;
            } catch (ArithmeticException byZero) {
                return -4;
            }
        }

        static int store(Object[] array, Object element) {
            try {
                array[0] = element;
                return 1;
            } catch (ArrayStoreException mistyped) {
                return -1;
            }
        }
    }

    private record Bet(String method, IntSupplier usual, int usualResult, IntSupplier rare, int rareResult) {
        void callUsual() {
            Check.equal(usualResult, usual.getAsInt(), method);
        }

        void callBoth() {
            callUsual();
            Check.equal(rareResult, rare.getAsInt(), method);
        }
    }

    private static final int CALLS_TO_COUNT_AS_STABLE = 5000;
    private static final int MAX_RECOMPILATIONS = 20;

    private Speculations() {}

    private static List<Bet> bets() {
        int[] ints = {84};
        IntSupplier quotient = () -> Bets.guarded(ints, 0, 2);
        return List.of(
                new Bet("branch", () -> Bets.branch(1), 2, () -> Bets.branch(-1), -7),
                new Bet("select", () -> Bets.select(2), 20, () -> Bets.select(3), 35),
                new Bet("receiver", () -> Bets.receiver(5), 6, () -> Bets.receiver(7.5), 8),
                new Bet("guarded", quotient, 42, () -> Bets.guarded(null, 0, 2), -1),
                new Bet("guarded", quotient, 42, () -> Bets.guarded("text", 0, 2), -2),
                new Bet("guarded", quotient, 42, () -> Bets.guarded(ints, 1, 2), -3),
                new Bet("guarded", quotient, 42, () -> Bets.guarded(ints, 0, 0), -4),
                new Bet("store", () -> Bets.store(new Object[1], ints), 1, () -> Bets.store(new String[1], ints), -1));
    }

    private static void settle(Bet bet, Method method) {
        for (int recompilations = 0; recompilations < MAX_RECOMPILATIONS; recompilations++) {
            Jit.warmUp(method, bet::callBoth);
            int id = Jit.compileId(method);
            for (int i = 0; i < CALLS_TO_COUNT_AS_STABLE; i++) {
                bet.callBoth();
            }
            if (Jit.compileId(method) == id) {
                System.out.println(bet.method + " is stable in compilation " + id);
                return;
            }
        }
        throw new AssertionError(
                bet.method + " is still being deoptimized after " + MAX_RECOMPILATIONS + " compilations");
    }

    public static void main(String[] args) {
        for (Bet bet : bets()) {
            Method method = Jit.method(Bets.class, bet.method);
            Jit.warmUp(method, bet::callUsual);
            int speculating = Jit.compileId(method);
            bet.callBoth();
            settle(bet, method);
            if (bet.method.equals("branch")) {
                Check.that(Jit.compileId(method) != speculating, "code without the untaken branch is replaced");
            }
        }
    }
}
