package stressctl.litmus;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.Outcome;

/** One id of an {@link Outcome} annotation. */
final class Rule {
    private static final Rule UNKNOWN = new Rule("", Expect.UNKNOWN, "");

    /** Empty for all outcomes that no other rule has. */
    final String id;
    final Expect expect;
    final String description;
    private final Pattern pattern;

    private Rule(String id, Expect expect, String description) {
        this.id = id;
        this.expect = expect;
        this.description = description;
        pattern = Pattern.compile(id);
    }

    static List<Rule> of(Class<?> test) {
        List<Rule> rules = new ArrayList<>();
        JCStressMeta meta = test.getAnnotation(JCStressMeta.class);
        for (Class<?> source : meta == null ? new Class<?>[] {test} : new Class<?>[] {meta.value(), test}) {
            for (Outcome outcome : source.getAnnotationsByType(Outcome.class)) {
                for (String id : outcome.id()) {
                    rules.add(new Rule(id, outcome.expect(), outcome.desc()));
                }
            }
        }
        return rules;
    }

    /** The first whose id is the outcome, or else the first that matches it, or else the last for all others. */
    static Rule governing(String outcome, List<Rule> rules) {
        Rule matching = null;
        Rule forOthers = UNKNOWN;
        for (Rule rule : rules) {
            if (rule.id.isEmpty()) {
                forOthers = rule;
            } else if (rule.id.equals(outcome)) {
                return rule;
            } else if (matching == null && rule.pattern.matcher(outcome).matches()) {
                matching = rule;
            }
        }
        return matching != null ? matching : forOthers;
    }

    boolean fails() {
        return expect == Expect.FORBIDDEN || expect == Expect.UNKNOWN;
    }

    /** As the reports call it. */
    String expectation() {
        return expect == Expect.ACCEPTABLE_INTERESTING ? "interesting" : expect.name().toLowerCase(Locale.ROOT);
    }
}
