package gc;

import checks.Check;
import checks.Garbage;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Random;
import stressctl.Stresser;

/** Old objects are pointed at young ones by every kind of store. A model in plain ints says what each must point at. */
public final class GraphMutation {
    private static final class Node {
        final int id;
        Node next;

        Node(int id) {
            this.id = id;
        }
    }

    private static final int NODES = 20_000;
    private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(Node[].class);

    private static Node latest;

    private final Field next = Node.class.getDeclaredField("next");
    private final int[] ids = new int[NODES];
    private final int[] nextIds = new int[NODES];
    private Node[] table = new Node[NODES];
    private int lastId;

    private GraphMutation() throws NoSuchFieldException {
        for (int slot = 0; slot < NODES; slot++) {
            table[slot] = replacement(slot);
        }
    }

    private Node replacement(int slot) {
        ids[slot] = ++lastId;
        nextIds[slot] = 0;
        return new Node(lastId);
    }

    private Node successor(int slot) {
        nextIds[slot] = ++lastId;
        return new Node(lastId);
    }

    private void copyIn(int slot) {
        Node[] young = new Node[Math.min(16, NODES - slot)];
        Arrays.setAll(young, offset -> replacement(slot + offset));
        System.arraycopy(young, 0, table, slot, young.length);
    }

    private void mutate(int slot, int way) throws IllegalAccessException {
        switch (way) {
            case 0 -> table[slot] = replacement(slot);
            case 1 -> table[slot].next = successor(slot);
            case 2 -> next.set(table[slot], successor(slot));
            case 3 -> Array.set(table, slot, replacement(slot));
            case 4 ->
                Check.that(ELEMENT.compareAndSet(table, slot, table[slot], replacement(slot)),
                        "an uncontended swap succeeds");
            case 5 ->
                Check.equal(
                        ids[slot], ((Node) ELEMENT.getAndSet(table, slot, replacement(slot))).id, "the replaced node");
            default -> copyIn(slot);
        }
    }

    private void round(Random random) throws IllegalAccessException {
        int latestId = random.nextInt();
        latest = new Node(latestId);
        if (random.nextInt(8) == 0) {
            table = random.nextBoolean() ? table.clone() : Arrays.copyOf(table, NODES);
        }
        // Few stores, so that each is likely the only one to mark its part of the heap.
        for (int i = 0; i < 100; i++) {
            mutate(random.nextInt(NODES), random.nextInt(7));
        }
        Garbage.allocate(16 * 1024);
        Check.equal(latestId, latest.id, "the node in a static field");
        for (int slot = 0; slot < NODES; slot++) {
            Check.equal(ids[slot], table[slot].id, "a node in the table");
            Check.equal(nextIds[slot], table[slot].next == null ? 0 : table[slot].next.id, "a node's successor");
        }
    }

    public static void main(String[] args) throws Throwable {
        GraphMutation graph = new GraphMutation();
        System.gc();
        new Stresser(1500).repeat(graph::round);
    }
}
