package bench.workloads;

import bench.Workload;
import java.util.Random;

/** An expression tree evaluated through an interface with many implementations, and searched by type tests. */
public final class PolymorphicCalls extends Workload {
    private interface Expression {
        int at(int x);
    }

    private record Constant(int value) implements Expression {
        @Override
        public int at(int x) {
            return value;
        }
    }

    private record Sum(Expression left, Expression right) implements Expression {
        @Override
        public int at(int x) {
            return left.at(x) + right.at(x);
        }
    }

    private record Product(Expression left, Expression right) implements Expression {
        @Override
        public int at(int x) {
            return left.at(x) * right.at(x);
        }
    }

    private final Expression root = grow(new Random(3), 8);

    private static Expression grow(Random random, int depth) {
        if (depth == 0) {
            return random.nextBoolean() ? new Constant(random.nextInt(100)) : x -> x;
        }
        Expression left = grow(random, depth - 1);
        Expression right = grow(random, depth - 1);
        return switch (random.nextInt(5)) {
            case 0, 1 -> new Sum(left, right);
            case 2, 3 -> new Product(left, right);
            default -> x -> left.at(x) ^ right.at(x + 1);
        };
    }

    private static int constants(Expression expression) {
        if (expression instanceof Sum sum) {
            return constants(sum.left) + constants(sum.right);
        }
        if (expression instanceof Product product) {
            return constants(product.left) + constants(product.right);
        }
        return expression instanceof Constant ? 1 : 0;
    }

    @Override
    public long run() {
        long hash = 0;
        for (int x = 0; x < 100; x++) {
            hash = hash * 31 + root.at(x) + constants(root);
        }
        return hash;
    }
}
