// flags: -Xmx48m
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Random;

/** Contents, identity hashes, locks and interned strings survive collections while old objects keep gaining young ones. */
public class MovingHeap {
    static class Node implements Cloneable {
        final int key;
        final byte[] padding;
        Node left;
        Node right;
        int hash;

        Node(int key) {
            this.key = key;
            padding = new byte[key % 200];
        }

        Node copy() throws CloneNotSupportedException {
            Node copy = (Node) clone();
            copy.hash = 0;
            return copy;
        }
    }

    static Node newest;
    static Object garbage;
    static int changedHashes;

    static long checksum(Node node, int depth) {
        if (node == null || depth == 0) {
            return 1;
        }
        if (node.hash != 0 && node.hash != System.identityHashCode(node)) {
            changedHashes++;
        }
        return (checksum(node.left, depth - 1) * 31 + checksum(node.right, depth - 1)) * 31 + node.key + node.padding.length;
    }

    static void mutate(Node[] table, Random random, int step) throws CloneNotSupportedException {
        int slot = random.nextInt(table.length - 8);
        Node old = table[slot];
        Node young = new Node(step);
        switch (step % 6) {
            case 0 -> old.left = young;
            case 1 -> table[slot] = young;
            case 2 -> old.right = newest;
            case 3 -> System.arraycopy(new Node[] {young, old.copy()}, 0, table, slot + 3, 2);
            case 4 -> old.hash = old.hashCode();
            default -> {
                synchronized (young) {
                    young.hash = young.hashCode();
                    garbage = new long[step % 600 == 5 ? 50_000 : 500];
                    newest = young;
                }
            }
        }
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        Node[] table = new Node[5000];
        Map<Object, Integer> identities = new IdentityHashMap<>();
        Object[] keys = new Object[200];
        for (int i = 0; i < table.length; i++) {
            table[i] = new Node(i);
        }
        for (int i = 0; i < keys.length; i++) {
            keys[i] = i % 2 == 0 ? new byte[i] : Integer.toString(i).intern();
            identities.put(keys[i], i);
        }
        Node chain = null;
        for (int i = 0; i < 50_000; i++) {
            Node next = new Node(0);
            next.left = chain;
            chain = next;
        }
        Random random = new Random(1);
        for (int round = 0; round < 3; round++) {
            synchronized (table[round]) {
                System.gc();
                for (int step = 0; step < 15_000; step++) {
                    mutate(table, random, step);
                }
            }
            long sum = 0;
            for (Node node : table) {
                sum = sum * 31 + checksum(node, 4);
            }
            System.out.println(sum + ", changed hashes " + changedHashes);
        }
        int found = 0;
        for (int i = 0; i < keys.length; i++) {
            found += identities.getOrDefault(i % 2 == 0 ? keys[i] : Integer.toString(i).intern(), -1) == i ? 1 : 0;
        }
        int length = 0;
        for (; chain != null; chain = chain.left) {
            length++;
        }
        System.out.println(found + " keys found, chain of " + length);
    }
}
