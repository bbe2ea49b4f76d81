import java.lang.reflect.Array;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Library methods that optimized code hands to the runtime: first with ordinary arguments, then with odd ones. */
public final class LibraryKernels {
    private static final Random RANDOM = new Random(11);
    private static boolean isOdd;

    private int depth;

    private LibraryKernels() {}

    /** Runs of ones make carries travel. */
    private static BigInteger number(int bits) {
        BigInteger ones = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
        return RANDOM.nextInt(4) == 0 ? ones : new BigInteger(bits, RANDOM);
    }

    private static long products() {
        BigInteger left = number(33 + RANDOM.nextInt(1400));
        return left.multiply(number(33 + RANDOM.nextInt(700))).hashCode() + left.pow(2).hashCode();
    }

    private static long powers() {
        return number(400).modPow(number(9), number(2 + RANDOM.nextInt(400)).setBit(0)).hashCode();
    }

    private static long text() {
        char[] chars = new char[RANDOM.nextInt(RANDOM.nextInt(20) == 0 ? 700 : 40)];
        Arrays.fill(chars, 'a');
        if (chars.length > 0) {
            chars[RANDOM.nextInt(chars.length)] = "z\u007f\u0080\u00ff\u0100".charAt(RANDOM.nextInt(5));
        }
        String string = new String(chars);
        String shortened = new StringBuilder(string).append('\u03b8').deleteCharAt(chars.length).toString();
        return Arrays.hashCode(string.toCharArray()) + Arrays.hashCode(shortened.getBytes(StandardCharsets.UTF_8));
    }

    /** Few letters make near matches common. The wide ones have each other's bytes, swapped. */
    private static String word(int longest) {
        String letters = RANDOM.nextBoolean() ? "aaab\u00e9" : "aaab\u0161\u6101";
        char[] chars = new char[RANDOM.nextInt(longest + 1)];
        for (int i = 0; i < chars.length; i++) {
            chars[i] = letters.charAt(RANDOM.nextInt(letters.length()));
        }
        return new String(chars);
    }

    private static long searches() {
        String text = word(40), pattern = word(3);
        int from = RANDOM.nextInt(44) - 2;
        return Arrays.hashCode(new int[] {
            text.indexOf(pattern), text.indexOf(pattern, from), text.indexOf('b', from), text.indexOf(0x6101),
            text.indexOf(0x100e9), text.compareTo(pattern), (text + pattern).compareTo(text + word(3)),
        });
    }

    private static long encodings() {
        char[] chars = ("a".repeat(RANDOM.nextInt(40)) + word(4)).toCharArray();
        long hash = Arrays.hashCode(chars) + Arrays.hashCode(new String(chars).getBytes(StandardCharsets.ISO_8859_1));
        for (Charset charset : new Charset[] {StandardCharsets.US_ASCII, StandardCharsets.ISO_8859_1}) {
            ByteBuffer bytes = ByteBuffer.allocate(isOdd ? RANDOM.nextInt(44) : 44);
            charset.newEncoder().encode(CharBuffer.wrap(chars), bytes, true);
            hash = hash * 31 + bytes.position() + Arrays.hashCode(bytes.array());
        }
        return hash;
    }

    private static LongSupplier checksums(Checksum checksum) {
        byte[] bytes = new byte[80];
        RANDOM.nextBytes(bytes);
        return () -> {
            checksum.update(bytes, RANDOM.nextInt(9), RANDOM.nextInt(isOdd ? 90 : 70));
            return checksum.getValue();
        };
    }

    private static LongSupplier digests(String algorithm) throws NoSuchAlgorithmException {
        MessageDigest digest = MessageDigest.getInstance(algorithm);
        byte[] bytes = new byte[100];
        RANDOM.nextBytes(bytes);
        return () -> {
            digest.update(bytes, RANDOM.nextInt(9), RANDOM.nextInt(90));
            return Arrays.hashCode(digest.digest());
        };
    }

    /** An odd text has a stray character, and is decoded over itself. */
    private static long base64() {
        int style = RANDOM.nextInt(3);
        byte[] bytes = new byte[RANDOM.nextInt(RANDOM.nextInt(16) == 0 ? 1500 : 40)];
        RANDOM.nextBytes(bytes);
        byte[] text = (style == 0 ? Base64.getEncoder() : style == 1 ? Base64.getUrlEncoder() : Base64.getMimeEncoder())
                .encode(bytes);
        long hash = Arrays.hashCode(text);
        Base64.Decoder decoder =
                style == 0 ? Base64.getDecoder() : style == 1 ? Base64.getUrlDecoder() : Base64.getMimeDecoder();
        if (!isOdd) {
            return hash * 31 + Arrays.hashCode(decoder.decode(text));
        }
        text[RANDOM.nextInt(text.length)] = (byte) "=+_ \u00ff".charAt(RANDOM.nextInt(5));
        return hash * 31 + Arrays.hashCode(Arrays.copyOf(text, decoder.decode(text, text)));
    }

    /** One cipher goes on through all the texts, in pieces of any length. A counter carries into its upper half. */
    private static LongSupplier cipherPieces(String transformation, int keyBytes, int direction) throws GeneralSecurityException {
        byte[] bytes = new byte[200];
        RANDOM.nextBytes(bytes);
        Arrays.fill(bytes, 6, 15, (byte) -1);
        bytes[14] = (byte) 0xc8;
        Cipher cipher = Cipher.getInstance(transformation);
        AlgorithmParameterSpec start = transformation.contains("ECB") ? null
                : transformation.equals("ChaCha20") ? new ChaCha20ParameterSpec(Arrays.copyOf(bytes, 12), 3)
                : new IvParameterSpec(bytes, 0, cipher.getBlockSize());
        cipher.init(direction, new SecretKeySpec(bytes, 32, keyBytes, transformation.split("/")[0]), start);
        return () -> Arrays.hashCode(cipher.update(bytes, RANDOM.nextInt(9), RANDOM.nextInt(RANDOM.nextBoolean() ? 40 : 190)));
    }

    private static long sorts() {
        long[] longs = RANDOM.longs(RANDOM.nextInt(isOdd ? 200 : 12)).toArray();
        int[] ints = new int[longs.length];
        float[] floats = new float[longs.length];
        double[] doubles = new double[longs.length];
        for (int i = 0; i < longs.length; i++) {
            ints[i] = (int) longs[i] >> 28;
            doubles[i] = floats[i] = (float) ints[i] / (longs[i] >> 62);
        }
        Arrays.sort(ints, ints.length / 4, ints.length);
        Arrays.sort(longs);
        Arrays.sort(floats);
        Arrays.sort(doubles, 0, doubles.length / 2);
        return Arrays.deepHashCode(new Object[] {ints, longs, floats, doubles});
    }

    private static long equalities() {
        char[] chars = new char[RANDOM.nextInt(20)], others = new char[chars.length + RANDOM.nextInt(9) / 8];
        if (chars.length > 0 && RANDOM.nextBoolean()) {
            others[RANDOM.nextInt(chars.length)] = (char) (1 << RANDOM.nextInt(9));
        }
        String first = new String(chars), second = new String(others);
        return (Arrays.equals(chars, isOdd && chars.length == 3 ? null : others) ? 1 : 0) + (first.equals(second) ? 2 : 0)
                + (Arrays.equals(first.getBytes(StandardCharsets.UTF_8), second.getBytes(StandardCharsets.UTF_8)) ? 4 : 0);
    }

    /** Each text is encrypted in place, and then decrypted. An odd one is damaged in between. */
    private static LongSupplier ciphers(String mode) {
        return () -> {
            byte[] bytes = new byte[400];
            RANDOM.nextBytes(bytes);
            SecretKeySpec key = new SecretKeySpec(bytes, 0, 16 + 8 * RANDOM.nextInt(3), "AES");
            AlgorithmParameterSpec start =
                    mode.contains("GCM") ? new GCMParameterSpec(128, bytes, 32, 12) : new IvParameterSpec(bytes, 32, 16);
            try {
                Cipher cipher = Cipher.getInstance(mode);
                cipher.init(Cipher.ENCRYPT_MODE, key, start);
                int offset = RANDOM.nextInt(9);
                int length = cipher.doFinal(bytes, offset, 1 + RANDOM.nextInt(350), bytes, offset);
                bytes[offset + length - 1] ^= (byte) (isOdd ? 1 : 0);
                cipher.init(Cipher.DECRYPT_MODE, key, start);
                return Arrays.hashCode(bytes) * 31L + Arrays.hashCode(cipher.doFinal(bytes, offset, length));
            } catch (GeneralSecurityException e) {
                return e.getClass().getName().hashCode();
            }
        };
    }

    private static class Original implements Cloneable {
        final long number = RANDOM.nextLong();
        volatile byte small = (byte) number;
        String text = small > 0 ? "a" : null;

        long hashOfCopy() {
            try {
                Original copy = (Original) super.clone();
                String described = copy.getClass().getName() + (copy == this) + copy.text;
                return copy.number + copy.small + described.hashCode();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private static long reflection() {
        Class<?>[] usual = {String.class, Runnable.class, int[].class, Object.class, Integer.class};
        Class<?>[] odd = {null, void.class, long.class, Original.class};
        Class<?> type = isOdd ? odd[RANDOM.nextInt(odd.length)] : usual[RANDOM.nextInt(usual.length)];
        Object array = Array.newInstance(type, RANDOM.nextInt(4) - (isOdd ? 1 : 0));
        int length = Array.getLength(isOdd && RANDOM.nextBoolean() ? type : array);
        return length + array.getClass().getName().hashCode() + String.valueOf(type.getSuperclass()).hashCode();
    }

    private static long copies() {
        int slack = isOdd ? 3 : 0;
        long[] longs = {1, 2, 3, 4, 5, 6};
        System.arraycopy(longs, RANDOM.nextInt(3) - slack / 2, longs, RANDOM.nextInt(3), RANDOM.nextInt(5 + slack));
        Object[] mixed = {"a", null, "c", isOdd && RANDOM.nextBoolean() ? (Object) 4 : "d"};
        String[] strings = Arrays.copyOf(mixed, RANDOM.nextInt(7) - slack / 2, String[].class);
        String[] part = Arrays.copyOfRange(strings, RANDOM.nextInt(strings.length + 1 + slack), 9);
        return Arrays.hashCode(longs) + Arrays.hashCode(part);
    }

    /** Within a direct buffer the two ranges overlap, and some are too long for optimized code to copy itself. */
    private static LongSupplier bufferCopies() {
        ByteBuffer direct = ByteBuffer.allocateDirect(1 << 18);
        byte[] bytes = new byte[64];
        return () -> {
            int start = RANDOM.nextInt(32);
            int length = RANDOM.nextInt(isOdd ? 48 : 32);
            bytes[start] = (byte) length;
            direct.put(RANDOM.nextInt(64), bytes, start, length);
            int before = direct.getInt(40) + bytes[20];
            direct.put(RANDOM.nextInt(64), direct, start, isOdd ? length << 11 : length);
            direct.get(RANDOM.nextInt(64), bytes, start, length);
            return before * 31L + direct.getInt(40) + bytes[20] + direct.getLong(70_000);
        };
    }

    private static long functions() {
        double x = isOdd ? Double.NaN : RANDOM.nextDouble();
        return Double.hashCode(StrictMath.sin(x) + StrictMath.atan2(x, 2) + StrictMath.log(x) + Math.pow(x, 2));
    }

    private synchronized int inner() {
        depth++;
        return isOdd && Thread.holdsLock(this) ? -depth : depth;
    }

    private synchronized long outer() {
        return inner() + inner() + (isOdd && !Thread.holdsLock(this) ? 1000 : 0);
    }

    /** Over 128 entries no longer fit in the lock word. */
    private synchronized long descend(int levels) {
        return levels == 0 ? depth++ : descend(levels - 1) + (Thread.holdsLock(this) ? 1 : 0);
    }

    private static void check(String name, int runs, LongSupplier step) {
        long hash = 0;
        for (int run = 0; run < runs + 200; run++) {
            isOdd = run >= runs;
            try {
                hash = hash * 31 + step.getAsLong();
            } catch (RuntimeException e) {
                hash = hash * 31 + e.getClass().getName().hashCode();
            }
        }
        System.out.println(name + " " + hash);
    }

    public static void main(String[] args) throws GeneralSecurityException {
        check("buffer copies", 8000, bufferCopies());
        check("products", 6000, LibraryKernels::products);
        check("powers", 2000, LibraryKernels::powers);
        check("text", 8000, LibraryKernels::text);
        check("searches", 3000, LibraryKernels::searches);
        check("encodings", 2000, LibraryKernels::encodings);
        check("CRC-32", 2000, checksums(new CRC32()));
        check("CRC-32C", 2000, checksums(new CRC32C()));
        check("Adler-32", 2000, checksums(new Adler32()));
        check("Base64", 3000, LibraryKernels::base64);
        check("SHA-384", 1500, digests("SHA-384"));
        check("SHA-512", 1500, digests("SHA-512"));
        check("SHA-1", 1500, digests("SHA-1"));
        check("SHA-256", 1500, digests("SHA-256"));
        check("AES in CBC mode", 300, ciphers("AES/CBC/PKCS5Padding"));
        check("AES in GCM", 500, ciphers("AES/GCM/NoPadding"));
        for (int direction : new int[] {Cipher.ENCRYPT_MODE, Cipher.DECRYPT_MODE}) {
            check("AES blocks", 1600, cipherPieces("AES/ECB/NoPadding", 24, direction));
            check("chained AES blocks", 1600, cipherPieces("AES/CBC/NoPadding", 32, direction));
        }
        check("AES with a counter", 1600, cipherPieces("AES/CTR/NoPadding", 16, Cipher.ENCRYPT_MODE));
        check("DES with a counter", 20, cipherPieces("DES/CTR/NoPadding", 8, Cipher.ENCRYPT_MODE));
        check("ChaCha20", 1600, cipherPieces("ChaCha20", 32, Cipher.ENCRYPT_MODE));
        check("sorts", 1600, LibraryKernels::sorts);
        check("equalities", 3000, LibraryKernels::equalities);
        check("clones", 2000, () -> (isOdd ? new Original() {} : new Original()).hashOfCopy());
        check("reflection", 2000, LibraryKernels::reflection);
        check("copies", 8000, LibraryKernels::copies);
        check("functions", 8000, LibraryKernels::functions);
        LibraryKernels locked = new LibraryKernels();
        check("nested locks", 8000, locked::outer);
        check("deep locks", 400, () -> locked.descend(RANDOM.nextInt(isOdd ? 400 : 100)));
        System.out.println("still locked: " + Thread.holdsLock(locked));
    }
}
