package stressctl.litmus;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import stressctl.Json;

/** Counts each outcome, by where the actors ran and at which levels. */
final class Tally {
    /** A result may be different each time. A rule's outcomes beyond these are counted together. */
    private static final int MOST_OF_A_RULE = 256;

    private final List<Rule> rules;
    private final Map<String, Row> rows = new TreeMap<>();
    private final Map<Rule, Integer> rowsOfRule = new HashMap<>();
    private final Map<Rule, Row> overflow = new LinkedHashMap<>();
    private String placement;
    private String levels;

    private static final class Row {
        final String id;
        final Rule rule;
        final Map<String, Long> byPlacement = new LinkedHashMap<>();
        final Map<String, Long> byLevels = new LinkedHashMap<>();
        long count;

        Row(String id, Rule rule) {
            this.id = id;
            this.rule = rule;
        }

        String toJson() {
            return "{\"id\":" + Json.quote(id)
                    + ",\"expect\":" + Json.quote(rule.expectation())
                    + ",\"description\":" + Json.quote(rule.description)
                    + ",\"count\":" + count
                    + ",\"by_placement\":" + toJson(byPlacement)
                    + ",\"by_levels\":" + toJson(byLevels) + "}";
        }

        private static String toJson(Map<String, Long> counts) {
            StringJoiner json = new StringJoiner(",", "{", "}");
            counts.forEach((key, count) -> json.add(Json.quote(key) + ":" + count));
            return json.toString();
        }
    }

    Tally(List<Rule> rules) {
        this.rules = rules;
    }

    /** Says what the samples from now on are taken under. */
    synchronized void enter(String newPlacement, String newLevels) {
        placement = newPlacement;
        levels = newLevels;
    }

    synchronized void add(String outcome, long count) {
        Row row = rows.containsKey(outcome) ? rows.get(outcome) : newRow(outcome);
        row.count += count;
        row.byPlacement.merge(placement, count, Long::sum);
        row.byLevels.merge(levels, count, Long::sum);
    }

    private Row newRow(String outcome) {
        Rule rule = Rule.governing(outcome, rules);
        if (rowsOfRule.getOrDefault(rule, 0) == MOST_OF_A_RULE) {
            return overflow.computeIfAbsent(rule, absent -> new Row(("more of " + rule.id).trim(), rule));
        }
        rowsOfRule.merge(rule, 1, Integer::sum);
        rows.put(outcome, new Row(outcome, rule));
        return rows.get(outcome);
    }

    /** What was seen, and then each rule of which nothing was. */
    private List<Row> all() {
        List<Row> all = new ArrayList<>(rows.values());
        all.addAll(overflow.values());
        for (Rule rule : rules) {
            if (!rowsOfRule.containsKey(rule) && !rule.id.isEmpty()) {
                all.add(new Row(rule.id, rule));
            }
        }
        return all;
    }

    synchronized void print() {
        for (Row row : all()) {
            Rule rule = row.rule;
            System.out.printf("%,15d  %-12s %-16s %s%n", row.count, rule.expectation(), row.id, rule.description);
        }
    }

    /** The rows of {@code store::Outcomes}. */
    synchronized String toJson() {
        StringJoiner json = new StringJoiner(",", "[", "]");
        all().forEach(row -> json.add(row.toJson()));
        return json.toString();
    }

    /** Throws if an outcome was seen that must not be. */
    synchronized void check() {
        for (Row row : rows.values()) {
            if (row.rule.fails()) {
                throw new AssertionError("the " + row.rule.expectation() + " outcome `" + row.id + "` was seen");
            }
        }
    }
}
