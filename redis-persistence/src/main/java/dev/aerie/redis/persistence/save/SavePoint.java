package dev.aerie.redis.persistence.save;

import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntax;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A rule of the {@code save} setting: save after {@code seconds}, given at least {@code changes}
 * changes.
 */
record SavePoint(long seconds, long changes) {
    static final List<SavePoint> DEFAULTS =
            List.of(new SavePoint(3600, 1), new SavePoint(300, 100), new SavePoint(60, 10_000));

    /** Pairs of numbers, or nothing. */
    static final class ListSyntax implements Syntax<List<SavePoint>> {
        private static final int MAX_POINTS = 100;

        @Override
        public List<SavePoint> parse(String text, List<SavePoint> current) {
            // Possessive, since the matcher would otherwise recurse for each pair.
            if (!text.matches("(?: *+0*+[1-9][0-9]{0,14}+ ++[0-9]{1,18}+\\b)*+ *")) {
                throw new SettingException("Invalid save parameters");
            }
            String[] words = text.strip().split(" +", 2 * MAX_POINTS + 1);
            if (words.length > 2 * MAX_POINTS) {
                throw new SettingException("there may be at most " + MAX_POINTS + " save points");
            }
            return IntStream.range(0, words.length / 2)
                    .mapToObj(i ->
                            new SavePoint(
                                    Long.parseLong(words[2 * i]), Long.parseLong(words[2 * i + 1])))
                    .toList();
        }

        @Override
        public String format(List<SavePoint> points) {
            return points.stream()
                    .map(point -> point.seconds + " " + point.changes)
                    .collect(Collectors.joining(" "));
        }

        @Override
        public boolean takesSeveralWords() {
            return true;
        }

        @Override
        public boolean accumulates() {
            return true;
        }

        @Override
        public List<List<String>> directives(List<SavePoint> points) {
            return points.isEmpty()
                    ? List.of(List.of(""))
                    : points.stream()
                            .map(point -> List.of("" + point.seconds, "" + point.changes))
                            .toList();
        }
    }
}
