import java.util.HashMap;
import java.util.Map;

/** Objects and boxes that meet at merges and go around loops, and that a late branch then shows to the interpreter. */
public class MergedObjects {
    static final int CALM = 15_000;

    static class Pair {
        int x;
        byte tiny;
        double real;
        Pair next;

        Pair(int x, int tiny) {
            this.x = x;
            this.tiny = (byte) tiny;
        }
    }

    static final class Twin extends Pair {
        Twin(int x) { super(x, x); }
    }

    record Key(int number, String name) {}

    static final Map<Key, Integer> KEYS = new HashMap<>();
    static Pair published = new Pair(0, 0);
    static Object box;

    static long eitherOfTwo(int i) {
        Pair pair = (i & 1) == 0 ? new Pair(i, i * 7) : new Pair(-i, 200);
        pair.real += i;
        if (i > CALM) {
            published = pair;
        }
        pair.tiny++;
        return pair.x + pair.tiny + (long) pair.real + published.tiny + (pair == published ? 1000 : 0);
    }

    static long ofTwoClasses(int i) {
        Pair pair = (i & 1) == 0 ? new Pair(i, 1) : new Twin(i);
        return pair.tiny + (pair instanceof Twin ? 1000 : 0);
    }

    static long aliased(int i) {
        Pair first = new Pair(i, 1);
        Pair second = (i & 1) == 0 ? first : new Pair(2, i);
        second.x++;
        return first.x + (first == second ? 1000 : 0);
    }

    static long passedTwice(int i) {
        Pair first = new Pair(i, 1);
        Pair second = first;
        if ((i & 1) == 0) {
            first = new Pair(3, 4);
            second = new Pair(5, 6);
        }
        first.x++;
        return second.x;
    }

    static long swapped(int i) {
        Pair older = new Pair(i, 0);
        Pair newer = new Pair(1, 1);
        for (int k = 0; k < i % 13; k++) {
            Pair next = k % 3 == 0 ? older : new Pair(older.x + newer.x, k);
            next.real += newer.tiny;
            older = newer;
            newer = next;
            if (i > CALM && k == 5) {
                published = older;
            }
        }
        return older.x * 31L + newer.x + (long) newer.real + (older == newer ? 1 : 0) + published.x;
    }

    static long fromOutsideTheLoop(int i) {
        Pair shared = new Pair(i, 0);
        long sum = 0;
        for (int k = 0; k < i % 13; k++) {
            Pair chosen = (k & 1) == 0 ? shared : new Pair(k, 0);
            sum += chosen.x++;
        }
        return sum;
    }

    static long chained(int i) {
        Pair head = new Pair(0, 0);
        for (int k = 0; k < i % 13; k++) {
            Pair added = new Pair(k, 0);
            added.next = (k & 1) == 0 ? new Pair(head.x, 0) : new Pair(i, 0);
            head = added;
        }
        return head.next == null ? -1 : head.next.x;
    }

    /** A box that is made after all must be the cached one, if there is one. */
    static long boxes(int i, int number) {
        Integer small = number;
        Long total = (long) number;
        for (int k = 0; k < i % 11; k++) {
            total += k % 2 * 2 - 1;
        }
        if (i > CALM) {
            box = total;
            return (small == Integer.valueOf(number) ? 1 : 0) + (box == Long.valueOf(total) ? 2 : 0) + total * 4;
        }
        return small + total;
    }

    static long uncachedBoxes(int i, int number) {
        Integer first = number;
        Integer second = (i & 1) == 0 ? first : Integer.valueOf(number);
        if (i > CALM + 1) {
            return first == second ? 1 : 2;
        }
        return first + second;
    }

    public static void main(String[] args) {
        for (int number = 0; number < 64; number++) {
            KEYS.put(new Key(number, "key"), number * 3);
        }
        long[] sums = new long[10];
        for (int i = 0; i < CALM + 500; i++) {
            int number = i > CALM ? (i - CALM - 1) % 300 - 100 : i % 1000 - 500;
            long[] results = {
                eitherOfTwo(i), ofTwoClasses(i), aliased(i), passedTwice(i), swapped(i), fromOutsideTheLoop(i), chained(i),
                boxes(i, number), uncachedBoxes(i, number + 1000), KEYS.getOrDefault(new Key(i % 100, "key"), -1),
            };
            for (int k = 0; k < sums.length; k++) {
                sums[k] = sums[k] * 31 + results[k];
            }
        }
        System.out.println(java.util.Arrays.toString(sums));
    }
}
