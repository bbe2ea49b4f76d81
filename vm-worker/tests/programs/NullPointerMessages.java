/** A NullPointerException says which action failed and where the null came from (JEP 358). */
public class NullPointerMessages {
    static NullPointerMessages root = new NullPointerMessages();
    static long[][] grid = new long[2][];

    NullPointerMessages next;
    RuntimeException failure;
    int value;

    static String find(int key, String[] fallback) {
        return null;
    }

    Object dereference(int form) {
        switch (form) {
            case 0: return next.value;
            case 1: return root.next.value = 1;
            case 2: return grid[1][0];
            case 3: return grid[value][0] = 1;
            case 4: return grid[0].length;
            case 5: return find(1, null).indexOf("x", 2);
            case 6: throw failure;
            case 7: synchronized (next) { return this; }
            case 8: return ((Comparable<?>) null).toString();
            default: throw new NullPointerException();
        }
    }

    public static void main(String[] args) {
        for (int form = 0; form < 10; form++) {
            try {
                System.out.println(root.dereference(form));
            } catch (NullPointerException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
