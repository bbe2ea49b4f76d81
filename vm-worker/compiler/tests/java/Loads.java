final class Loads {
    public static int forwarded(Samples.Point p, Samples.Point q, int x) {
        p.x = x;
        q.y = 1;
        return p.x;
    }

    public static int mayAlias(Samples.Point p, Samples.Point q) {
        p.x = 1;
        q.x = 2;
        return p.x;
    }

    public static int notAcrossAVolatileLoad(Samples.Point p) {
        return p.x + p.flag + p.x;
    }

    public static int notAcrossACall(Samples.Point p) {
        int before = p.x;
        Samples.opaque();
        return before + p.x;
    }

    public static int narrowed(byte[] a, int x) {
        a[0] = (byte) x;
        return a[0];
    }
}
