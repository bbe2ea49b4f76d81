package foreign;

import checks.Check;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.Random;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;
import stressctl.Stresser;

/** The Vector API computes what a scalar loop does, for arrays and segments, at each width. */
public final class VectorLanes {
    private VectorLanes() {}

    private static void positiveProducts(VectorSpecies<Integer> species, Random random) {
        int[] left = random.ints(random.nextInt(50)).toArray();
        int[] right = random.ints(left.length).toArray();
        long expected = 0;
        for (int i = 0; i < left.length; i++) {
            expected += left[i] > 0 ? left[i] * right[i] : 0;
        }
        int sum = 0;
        for (int i = 0; i < left.length; i += species.length()) {
            VectorMask<Integer> inside = species.indexInRange(i, left.length);
            IntVector first = IntVector.fromArray(species, left, i, inside);
            IntVector second =
                    IntVector.fromMemorySegment(species, MemorySegment.ofArray(right), 4L * i, ByteOrder.nativeOrder(), inside);
            sum += first.mul(second).reduceLanes(VectorOperators.ADD, first.compare(VectorOperators.GT, 0));
        }
        Check.equal((int) expected, sum, species);
    }

    private static void sines(Random random) {
        double[] angles = random.doubles(DoubleVector.SPECIES_PREFERRED.length()).toArray();
        DoubleVector sines = DoubleVector.fromArray(DoubleVector.SPECIES_PREFERRED, angles, 0).lanewise(VectorOperators.SIN);
        for (int lane = 0; lane < angles.length; lane++) {
            double sine = StrictMath.sin(angles[lane]);
            Check.that(Math.abs(sines.lane(lane) - sine) <= 2 * Math.ulp(sine), "a lane's sine is as exact as Math's");
        }
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1000).repeat(random -> {
            positiveProducts(IntVector.SPECIES_PREFERRED, random);
            positiveProducts(IntVector.SPECIES_512, random);
            sines(random);
        });
    }
}
