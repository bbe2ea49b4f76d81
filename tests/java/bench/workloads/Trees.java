package bench.workloads;

import bench.Workload;

/** Short-lived trees, some of which are grafted into a long-lived one. */
public final class Trees extends Workload {
    private static final class Node {
        Node left;
        Node right;

        static Node grow(int depth) {
            Node node = new Node();
            if (depth > 0) {
                node.left = grow(depth - 1);
                node.right = grow(depth - 1);
            }
            return node;
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    private static final int OLD_DEPTH = 17;
    private static final int GRAFT_DEPTH = 8;

    private final Node old = Node.grow(OLD_DEPTH);
    private int grafts;

    @Override
    public long run() {
        long sum = 0;
        for (int depth = 4; depth <= 12; depth += 4) {
            for (int i = 0; i < 1 << 12 - depth; i++) {
                sum += Node.grow(depth).size();
            }
        }
        Node parent = old;
        int path = grafts++;
        for (int depth = OLD_DEPTH; depth > GRAFT_DEPTH + 1; depth--, path >>= 1) {
            parent = (path & 1) == 0 ? parent.left : parent.right;
        }
        sum += parent.left.size();
        parent.left = Node.grow(GRAFT_DEPTH);
        return sum;
    }
}
