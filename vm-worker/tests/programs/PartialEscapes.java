import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntToLongFunction;

/** Objects that escape on a side path only. Late calls take new branches there, which shows them to the interpreter. */
public class PartialEscapes {
    static final int CALM = 15_000;

    static class Cell {
        final int fixed;
        byte tiny;
        double real;
        Cell next;

        Cell(int fixed, int tiny) {
            this.tiny = (byte) tiny;
            if (tiny % 16 == 3) {
                kept = this;
            }
            this.fixed = fixed;
        }

        long digest() {
            return fixed * 31L + tiny + (long) real + (next == null || next == this ? 0 : next.fixed * 7L);
        }
    }

    record Key(int number) {}

    static final Map<Key, Integer> KEYS = new HashMap<>();
    static Cell kept = new Cell(0, 0);
    static Cell other = kept;
    static int[] numbers = {};

    static long inItsConstructor(int i) {
        return new Cell(i, i).digest() + kept.digest();
    }

    static long changedOnBothSides(int i) {
        Cell cell = new Cell(i, 200);
        cell.real = i / 4.0;
        if (i % 8 == 0) {
            cell.tiny++;
            kept = cell;
            cell.real++;
            if (i > CALM) {
                kept.tiny += 5;
            }
            return cell.digest() + (cell == kept ? 1000 : 0);
        }
        return cell.digest() + kept.digest() + (cell == kept ? 1000 : 0);
    }

    static long usedAfterTheMerge(int i) {
        Cell cell = new Cell(i, 0);
        if (i % 8 == 0) {
            kept = cell;
        }
        cell.tiny = 9;
        return kept.digest();
    }

    static long onTwoPaths(int i) {
        Cell cell = new Cell(i, 0);
        if (i % 8 == 0) {
            kept = cell;
        }
        if (i % 12 == 0) {
            other = cell;
        }
        return kept == other ? 1 : 0;
    }

    static long inSeveralIterations(int i) {
        Cell cell = new Cell(i, 0);
        long same = 0;
        for (int k = 0; k < 3; k++) {
            if (i % 32 == 0) {
                same += kept == cell ? 1 : 0;
                kept = cell;
            }
        }
        return same;
    }

    static long nested(int i) {
        Cell inner = new Cell(i, 1);
        Cell outer = new Cell(-i, 2);
        outer.next = inner;
        switch (i % 16) {
            case 1 -> {
                kept = outer;
                inner.tiny++;
                return kept.next.digest() + (i > CALM && kept.next == inner ? 1000 : 0);
            }
            case 2 -> other = inner;
            default -> { }
        }
        return kept.digest() + other.digest();
    }

    static long locked(int i) {
        Cell cell = new Cell(i, 0);
        synchronized (cell) {
            if (i % 8 == 0) {
                kept = cell;
                return Thread.holdsLock(kept) ? 1 : 2;
            }
            return 3;
        }
    }

    static long array(int i) {
        int[] local = {i, 0, -i};
        local[1] += i & 3;
        if (i % 8 == 0) {
            numbers = local;
            local[i % 3]++;
        }
        return Arrays.hashCode(numbers);
    }

    static long inAHandler(int i) {
        Cell cell = new Cell(i, 0);
        try {
            cell.tiny = 4;
            return 100 / (i % 8);
        } catch (ArithmeticException e) {
            kept = cell;
            return kept.digest();
        }
    }

    static long missingKey(int i) {
        Key key = new Key(i / 8);
        if (i % 8 == 0) {
            KEYS.put(key, i);
        }
        return KEYS.size();
    }

    static void run(String name, IntToLongFunction test) {
        long hash = 0;
        for (int i = 0; i < CALM + 200; i++) {
            hash = hash * 31 + test.applyAsLong(i);
        }
        System.out.println(name + " " + hash);
    }

    public static void main(String[] args) {
        run("in its constructor", PartialEscapes::inItsConstructor);
        run("changed on both sides", PartialEscapes::changedOnBothSides);
        run("used after the merge", PartialEscapes::usedAfterTheMerge);
        run("on two paths", PartialEscapes::onTwoPaths);
        run("in several iterations", PartialEscapes::inSeveralIterations);
        run("nested", PartialEscapes::nested);
        run("locked", PartialEscapes::locked);
        run("array", PartialEscapes::array);
        run("in a handler", PartialEscapes::inAHandler);
        run("missing key", PartialEscapes::missingKey);
    }
}
