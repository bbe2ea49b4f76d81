package bench.workloads;

import bench.Workload;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.Random;

/** A factorial, a modular power, decimal printing and compound interest. */
public final class BigNumbers extends Workload {
    private final BigInteger modulus = new BigInteger(384, new Random(6)).setBit(0);

    @Override
    public long run() {
        BigInteger factorial = BigInteger.ONE;
        for (int n = 2; n <= 400; n++) {
            factorial = factorial.multiply(BigInteger.valueOf(n));
        }
        BigInteger power = factorial.modPow(modulus.shiftRight(1), modulus);
        BigDecimal balance = new BigDecimal("1000.00");
        BigDecimal rate = new BigDecimal("0.0375");
        for (int month = 0; month < 120; month++) {
            balance = balance.add(balance.multiply(rate).divide(BigDecimal.valueOf(12), MathContext.DECIMAL128));
        }
        return factorial.toString().hashCode() + power.longValue() + balance.hashCode();
    }
}
