/** Does something for each topic of the log. */
public class Busy {
    static int half(int number) {
        return number < 0 ? -1 : number / 2;
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 50_000; i++) {
            half(i);
        }
        half(-1);
        for (int i = 0; i < 3; i++) {
            System.gc();
        }
    }
}
