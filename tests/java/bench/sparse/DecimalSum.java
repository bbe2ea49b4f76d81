package bench.sparse;

/** The method of which the code cache holds many copies. */
public final class DecimalSum {
    private DecimalSum() {}

    /** Adds two numbers of one length, written with the highest digit first. Their sum has one digit more. */
    public static void add(byte[] left, byte[] right, byte[] sum) {
        int carry = 0;
        for (int place = left.length; place > 0; place--) {
            int column = left[place - 1] + right[place - 1] + carry;
            carry = column / 10;
            sum[place] = (byte) (column % 10);
        }
        sum[0] = (byte) carry;
    }
}
