import java.util.Random;

/** Loops that are removed, cut short, peeled, unswitched or rotated, and whose arguments turn hostile once they are hot. */
public final class LoopVersions {
    private static final Random RANDOM = new Random(11);
    private static final int[] HOSTILE_ENDS = {0, 1, -1, 2, Integer.MAX_VALUE - 9, Integer.MIN_VALUE + 9};

    private final int[] numbers = RANDOM.ints(64).toArray();
    private boolean isEmpty;
    private byte small;
    private int first;
    private long second;
    private Object held;
    private volatile int state;

    private interface Loop {
        long run(LoopVersions on, LoopVersions other, int from, int to, int k);
    }

    private LoopVersions() {}

    long empty(LoopVersions o, int from, int to, int k) { int i = from; for (; i < to; i += 3) k -= from; return i * 31L + k; }
    long emptyFalling(LoopVersions o, int from, int to, int k) { long sum = 5; int i = to; for (; i >= from; i -= 2) sum += k; return sum ^ i; }
    long emptyNested(LoopVersions o, int from, int to, int k) { for (int i = from; i <= to; i++) for (long j = from; j < to; j++) k += 7; return k; }
    long testedLast(LoopVersions o, int from, int to, int k) { int i = from; do { first = i; k += 2; } while (++i < to); return k + i; }
    long overwrites(LoopVersions o, int from, int to, int k) { int last = k; for (int i = from; i < to; i++) { second = i * (long) k; last = i ^ k; o.numbers[3] = i; } return last; }
    long readsItsStore(LoopVersions o, int from, int to, int k) { for (int i = from; i < to; i++) first = o.first + i; return 0; }
    long storesAtTimes(LoopVersions o, int from, int to, int k) { for (int i = from; i < to; i++) if ((i & 3) == 1) first = i; return 0; }
    long lags(LoopVersions o, int from, int to, int k) { for (int i = from; i < to; i++) { first = k; k = i; } return k; }
    long divides(LoopVersions o, int from, int to, int k) { for (int i = from; i < to; i++) first = k / i + k % i; return 0; }
    long addsExactly(LoopVersions o, int from, int to, int k) { long sum = 0; for (int i = from; i < to; i++) sum += Math.addExact(i, 7) + Math.addExact(-8, i) + Math.addExact((long) i << 32, 5L << 32); return sum; }
    long scalesExactly(LoopVersions o, int from, int to, int k) { long sum = 0; for (int i = from; i < to; i++) sum += Math.multiplyExact(i, 0x3fffffff / 29) + Math.multiplyExact(0x100000010L, (long) i); return sum; }
    long unsigned(LoopVersions o, int from, int to, int k) { long sum = 0; for (int i = from; i < to; i++) sum += Integer.divideUnsigned(k, i) ^ Integer.remainderUnsigned(k, i); return sum; }

    long reduces(LoopVersions o, int from, int to, int k) { isEmpty = k % 3 != 0; for (int i = from; i < to; i++) { if (isEmpty) { isEmpty = false; second = i; } else { second = second * 3 + numbers[i]; } } return 0; }
    long separates(LoopVersions o, int from, int to, int k) { boolean isFirst = true; for (int i = from; i < to; i++) { if (isFirst) isFirst = false; else k = k * 7 + 1; if (numbers[i] == k) break; k += numbers[i]; } return isFirst ? -k : k; }
    long togglesBack(LoopVersions o, int from, int to, int k) { int mode = 0; for (int i = from; i < to; i++) { if (mode == 0) mode = 1; else if (numbers[i] < 0) mode = 0; k = k * 5 + mode; } return k; }
    long chooses(LoopVersions o, int from, int to, int k) { boolean isOdd = (k & 1) == 1; int i = from; for (; i < to; i++) { if (isOdd) k += o.numbers[i] / 3; else held = o; if (k == 5) return -i; } return i * 31L + k; }
    long choosesTwice(LoopVersions o, int from, int to, int k) { long sum = 0; for (int i = from; i < to; i++) { if (o == this) sum += numbers[i] % 7; if (k < 0) sum = sum * 3 / 5; } return sum; }
    long escapesLate(LoopVersions o, int from, int to, int k) { int[] pair = {k, 0}; for (int i = from; i < to; i++) { if (k < 0) pair[0] += numbers[i] / 3; else pair[1] ^= numbers[i] / 5; } return pair[0] * 31L + pair[1]; }

    long callsAtTimes(LoopVersions o, int from, int to, int k) { boolean isOdd = (k & 1) == 1; for (int i = from; i < to; i++) { if (isOdd) k += numbers[i] / 3; if ((i & 15) == 9) k += depth(i & 7); } return k; }
    static int depth(int n) { return n == 0 ? 1 : depth(n - 1) + depth(n - 1); }
    long copiesFew(LoopVersions o, int from, int to, int k) { int[] few = new int[3]; System.arraycopy(numbers, from, few, 0, 3); System.arraycopy(numbers, to, o.numbers, to - 1 + (k & 2), 4); return few[0] + few[2]; }
    long swapsArrays(LoopVersions o, int from, int to, int k) { int[] pair = {k, 1}; for (int i = from; i < to; i++) pair = new int[] {pair[1] + numbers[i], pair[0] + pair.length}; return pair[0] * 31L + pair[1]; }

    long keepsFields(LoopVersions o, int from, int to, int k) { for (int i = from; i < to; i++) { if (numbers[i] > first) first = numbers[i] >> 1; small += (byte) i; if (small < 0) small = 3; second += o.first + small; } return 0; }
    long sharesFields(LoopVersions o, int from, int to, int k) { for (int i = from; i < to; i++) { first += i; if (numbers[i] < 0) o.first ^= k; } return 0; }
    long manyCounters(LoopVersions o, int from, int to, int k) { int back = 63, twice = k; for (int i = from; i < to; i++) { o.numbers[back--] += numbers[i] ^ twice; twice += 2; } return back * 31L + twice; }
    long initializes(LoopVersions o, int from, int to, int k) { for (int i = from; i < to; i++) { Cell cell = new Cell(); cell.value = i; cell.value = k & i; cell.count = 0; held = cell; first = 1; k += o.first; first = 2; state = cell.value; } return k + state; }

    private static final class Cell {
        volatile int value;
        int count = 1;

        @Override
        public int hashCode() { return value * 31 + count; }
    }

    private long contents() {
        return ((first * 31L + second) * 31 + small) * 31 + java.util.Arrays.hashCode(numbers) + (isEmpty ? 1 : 0) + (held instanceof Cell ? held.hashCode() : held == this ? 2 : 3);
    }

    private static void check(String name, Loop loop) {
        LoopVersions[] objects = {new LoopVersions(), new LoopVersions()};
        long hash = 0;
        for (int run = 0; run < 900; run++) {
            boolean isHostile = run >= 800;
            int from = isHostile ? HOSTILE_ENDS[RANDOM.nextInt(HOSTILE_ENDS.length)] : 1 + RANDOM.nextInt(5);
            int to = isHostile || run % 50 == 0 ? from + RANDOM.nextInt(12) - 5 : 30 + RANDOM.nextInt(30);
            try {
                hash = hash * 31 + loop.run(objects[0], objects[RANDOM.nextInt(2)], from, to, RANDOM.nextInt());
            } catch (ArithmeticException | ArrayIndexOutOfBoundsException e) {
                hash = hash * 31 + e.getClass().getName().hashCode();
            }
            if (isHostile || run % 8 == 0) hash = (hash * 31 + objects[0].contents()) * 31 + objects[1].contents();
        }
        System.out.println(name + " " + hash);
    }

    public static void main(String[] args) {
        check("empty", LoopVersions::empty);
        check("emptyFalling", LoopVersions::emptyFalling);
        check("emptyNested", LoopVersions::emptyNested);
        check("testedLast", LoopVersions::testedLast);
        check("overwrites", LoopVersions::overwrites);
        check("readsItsStore", LoopVersions::readsItsStore);
        check("storesAtTimes", LoopVersions::storesAtTimes);
        check("lags", LoopVersions::lags);
        check("divides", LoopVersions::divides);
        check("addsExactly", LoopVersions::addsExactly);
        check("scalesExactly", LoopVersions::scalesExactly);
        check("unsigned", LoopVersions::unsigned);
        check("reduces", LoopVersions::reduces);
        check("separates", LoopVersions::separates);
        check("togglesBack", LoopVersions::togglesBack);
        check("chooses", LoopVersions::chooses);
        check("choosesTwice", LoopVersions::choosesTwice);
        check("escapesLate", LoopVersions::escapesLate);
        check("callsAtTimes", LoopVersions::callsAtTimes);
        check("copiesFew", LoopVersions::copiesFew);
        check("swapsArrays", LoopVersions::swapsArrays);
        check("keepsFields", LoopVersions::keepsFields);
        check("sharesFields", LoopVersions::sharesFields);
        check("manyCounters", LoopVersions::manyCounters);
        check("initializes", LoopVersions::initializes);
    }
}
