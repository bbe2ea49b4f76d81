import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** One-byte and two-byte strings through searching, comparing, concatenating, encoding, formatting and regular expressions. */
public class Strings {
    static final String LONG = "the quick brown fox jumps over the lazy dog, ";
    static final String[] SAMPLES = {
        "", "a", "\u0000", "\u00e9", "\u0100", "dog", "\ud83d\ude00", "\ud83d", LONG, LONG + "\u00ff", LONG + "\u20ac", LONG + LONG + "!",
    };

    static int pair(String a, String b) {
        int sum = a.compareTo(b) * 31 + a.indexOf(b);
        sum = sum * 31 + a.lastIndexOf(b) + (a.equals(new String(b.toCharArray())) ? 100 : 0) + (a.endsWith(b) ? 1000 : 0);
        return sum * 31 + a.concat(b).length() + a.indexOf(b.isEmpty() ? 'z' : b.codePointAt(0), 1);
    }

    static int character(String text, int index) {
        try {
            return text.charAt(index) + text.substring(index).hashCode();
        } catch (StringIndexOutOfBoundsException e) {
            return -1;
        }
    }

    static String joined(int i, String text) {
        return text + i + (char) ('a' + i % 300) + (long) i * Integer.MIN_VALUE + (i % 2 == 0) + null + (byte) i;
    }

    public static void main(String[] args) {
        int count = SAMPLES.length;
        int[] sums = new int[3];
        for (int i = 0; i < 12 * count * count; i++) {
            String a = SAMPLES[i % count];
            sums[0] = sums[0] * 31 + pair(a, SAMPLES[i / count % count]);
            sums[1] = sums[1] * 31 + character(a, i % 47 - 1);
            sums[2] = sums[2] * 31 + joined(i, a).hashCode();
        }
        System.out.println(Arrays.toString(sums));

        for (Charset charset : List.of(StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, StandardCharsets.US_ASCII, StandardCharsets.UTF_16)) {
            int sum = 0;
            for (int i = 0; i < 20 * count; i++) {
                byte[] bytes = SAMPLES[i % count].getBytes(charset);
                sum = sum * 31 + bytes.length + new String(bytes, charset).hashCode();
            }
            System.out.println(charset + " " + sum);
        }

        String built = new StringBuilder("inter").append("ned once").toString();
        System.out.println((built.intern() == built) + " " + ("interned once" == built) + " " + (new String("dog").intern() == SAMPLES[5]));
        System.out.println(new StringBuilder(LONG).reverse().insert(3, 1.5f).toString().toUpperCase(Locale.ROOT).strip());
        System.out.println(String.format(Locale.ROOT, "%08.3f|%-6s|%x|%,d|%e", Math.PI, "ab", -1L, 1234567, 1e-9));
        Pattern pattern = Pattern.compile("(?<word>\\b[a-z]{3,4}\\b) (?!lazy)(\\w+?)([xnk]\\b)");
        System.out.println(pattern.matcher(LONG.repeat(60)).replaceAll("$3$2 ${word}").hashCode());
        System.out.println(Arrays.toString(LONG.split("\\s*o|,")));
    }
}
