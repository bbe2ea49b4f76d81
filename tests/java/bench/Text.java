package bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Made-up prose, the same on every VM. */
public final class Text {
    private static final String[] SYLLABLES = {
            "ka", "lo", "mi", "ren", "sto", "u", "vax", "the", "qui", "dor", "Ba", "en"};

    private Text() {}

    public static List<String> words(int count) {
        Random random = new Random(count);
        List<String> words = new ArrayList<>();
        while (words.size() < count) {
            StringBuilder word = new StringBuilder();
            for (int syllables = 1 + random.nextInt(4); syllables > 0; syllables--) {
                word.append(SYLLABLES[random.nextInt(SYLLABLES.length)]);
            }
            words.add(word.toString());
        }
        return words;
    }
}
