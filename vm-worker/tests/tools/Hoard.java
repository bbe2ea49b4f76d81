import java.util.ArrayList;
import java.util.List;

/** Runs out of memory twice, beside the objects of {@link Target}. */
public class Hoard {
    public static void main(String[] arguments) {
        Target.fill();
        for (int round = 0; round < 2; round++) {
            try {
                List<long[]> kept = new ArrayList<>();
                while (true) {
                    kept.add(new long[1 << 20]);
                }
            } catch (OutOfMemoryError expected) {
                System.out.println("caught");
            }
        }
    }
}
