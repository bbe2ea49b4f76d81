/**
 * Each loop has an operation that does not change, and that only a test inside the loop makes safe. The test is written
 * so that folding leaves nothing of the operation's own operands in it.
 */
public class GuardedLoops {
    static final class Box {
        Box next = this;
        Object payload;
        int value = 3;
    }

    static class Animal {
        int legs() { return 0; }
    }

    static final class Dog extends Animal {
        final int[] paws = {1, 2, 3, 4};

        @Override
        int legs() { return paws.length; }
    }

    /** Where a wrong cast would find a reference, it has bits that are no address. */
    static final class Stone extends Animal {
        long first = -8;
        int second = -8;
    }

    static int quotient(int key, int dividend, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            int divisor = key ^ 5;
            sum += divisor != 0 ? dividend / divisor : i;
        }
        return sum;
    }

    static long remainder(int key, long dividend, int count) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            long divisor = key ^ 5;
            if (key != 5) sum += dividend % divisor;
        }
        return sum;
    }

    static int byTruth(int left, int right, int dividend, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            int divisor = left < right ? 1 : 0;
            if (left < right) sum += dividend / divisor;
            sum ^= i;
        }
        return sum;
    }

    static int element(int[] array, int index, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            if ((long) index >= 0 && (long) index < (long) array.length) sum += array[index];
        }
        return sum;
    }

    static int constantElement(int length, int count) {
        int[] array = new int[length];
        int sum = 0;
        for (int i = 0; i < count; i++) {
            if (length > 500_000_000) sum += array[500_000_000];
            sum += i;
        }
        return sum;
    }

    static int byClass(Object object, int count) {
        int sum = object.hashCode() & 0;
        for (int i = 0; i < count; i++) {
            if (object.getClass() == Box.class) sum += ((Box) object).next.value;
        }
        return sum;
    }

    static int byReceiver(Animal animal, int count) {
        int sum = animal.hashCode() & 0;
        for (int i = 0; i < count; i++) sum += animal.legs();
        return sum;
    }

    static int throughField(Box holder, Object object, int count) {
        int sum = object.hashCode() & 0;
        for (int i = 0; i < count; i++) {
            if (object instanceof Box box) {
                holder.next = box;
                sum += holder.next.payload instanceof String ? 1 : 2;
            }
        }
        return sum;
    }

    static int byArrayClass(Object[] array, int count) {
        int sum = array[0].hashCode() & 0;
        for (int i = 0; i < count; i++) {
            if (array instanceof Dog[] dogs) sum += dogs[0].paws.length;
        }
        return sum;
    }

    static int byTruthOfNull(Box box, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            int absent = box == null ? 1 : 0;
            if ((absent ^ 1) != 0) sum += box.next.value;
        }
        return sum;
    }

    static int superclassName(Class<?> type, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += type.getSuperclass() == null ? 1 : type.getSuperclass().getModifiers();
        return sum;
    }

    public static void main(String[] args) {
        Box box = new Box(), holder = new Box();
        Dog dog = new Dog();
        Stone stone = new Stone();
        Object[] dogs = new Dog[] {dog}, stones = {stone};
        int[] numbers = {7, 8, 9};
        long[] sums = new long[11];
        for (int i = 0; i < 12_000; i++) {
            boolean safe = i % 2 == 0;
            sums[0] += quotient(safe ? 7 : 5, i, 10);
            sums[1] += remainder(safe ? 2 : 5, i, 10);
            sums[2] += byTruth(1, safe ? 2 : 0, i, 10);
            sums[3] += element(numbers, safe ? 1 : i % 4 == 1 ? Integer.MAX_VALUE : Integer.MIN_VALUE, 10);
            sums[4] += constantElement(i % 3, 10);
            sums[5] += byClass(safe ? box : stone, 10);
            sums[6] += byReceiver(safe ? dog : stone, 10);
            sums[7] += throughField(holder, safe ? box : stone, 10);
            sums[8] += byArrayClass(safe ? dogs : stones, 10);
            sums[9] += byTruthOfNull(safe ? box : null, 10);
            sums[10] += superclassName(safe ? Dog.class : Object.class, 10);
        }
        System.out.println(java.util.Arrays.toString(sums));
    }
}
