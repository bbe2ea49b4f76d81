import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;

/** Library code as a large body of ordinary bytecode: collections, sorting and big numbers. */
public class CollectionLibrary {
    /** Collides often enough to turn hash buckets into trees. */
    record Key(int value) implements Comparable<Key> {
        @Override public int hashCode() { return value % 13; }
        @Override public boolean equals(Object other) { return other instanceof Key key && key.value == value; }
        @Override public int compareTo(Key other) { return Integer.compare(value, other.value); }
    }

    static void maps(Random random) {
        for (Map<Key, Integer> map : List.<Map<Key, Integer>>of(new HashMap<>(), new LinkedHashMap<>(4, 0.75f, true), new TreeMap<>())) {
            for (int i = 0; i < 2000; i++) {
                map.merge(new Key(random.nextInt(400)), i, Integer::sum);
                map.remove(new Key(random.nextInt(800)));
            }
            System.out.println(map.getClass().getSimpleName() + " " + map.size() + " " + map.hashCode());
        }
    }

    static void sequences(Random random) {
        for (Collection<Integer> values : List.<Collection<Integer>>of(new ArrayList<>(), new LinkedList<>(), new ArrayDeque<>(),
                new PriorityQueue<>(), new LinkedHashSet<>())) {
            for (int i = 0; i < 1500; i++) {
                values.add(random.nextInt(1000));
            }
            values.removeIf(value -> value % 3 == 0);
            List<Integer> copy = new ArrayList<>(values);
            int unsorted = copy.hashCode();
            copy.sort(Collections.reverseOrder());
            System.out.println(values.getClass().getSimpleName() + " " + unsorted + " " + copy.hashCode());
        }
        double[] reals = random.doubles(3000).toArray();
        reals[5] = Double.NaN;
        reals[6] = -0.0;
        Arrays.sort(reals);
        BitSet bits = BitSet.valueOf(random.longs(100).toArray());
        bits.flip(70, 5000);
        System.out.println(Arrays.hashCode(reals) + " " + Arrays.binarySearch(reals, 0.5) + " " + bits.cardinality() + " " + bits.nextClearBit(999));
    }

    static void bigNumbers(Random random) {
        BigInteger factorial = BigInteger.ONE;
        for (int i = 2; i <= 600; i++) {
            factorial = factorial.multiply(BigInteger.valueOf(i));
        }
        BigInteger modulus = BigInteger.TWO.pow(521).subtract(BigInteger.ONE);
        System.out.println(factorial.pow(2).toString().hashCode() + " " + factorial.divide(modulus).shiftRight(4000));
        System.out.println(new BigInteger(500, random).modPow(modulus.shiftRight(300), modulus).toString(36));
        System.out.println(BigDecimal.valueOf(2).sqrt(new MathContext(60)) + " " + new BigDecimal(0.1));
    }

    public static void main(String[] args) {
        Random random = new Random(2024);
        maps(random);
        sequences(random);
        bigNumbers(random);
    }
}
