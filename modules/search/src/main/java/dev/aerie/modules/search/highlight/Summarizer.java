package dev.aerie.modules.search.highlight;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;

/**
 * Reduces a text to its best fragments. A fragment is a run of nearby matches, with context.
 *
 * @param contextWords the approximate number of unmatched words in each fragment
 */
record Summarizer(long fragmentCount, long contextWords, Bytes separator) {
    /** The greatest difference in position between consecutive matches of one fragment. */
    private static final int MAX_MATCH_DISTANCE = 8;

    private static final int AVERAGE_WORD_BYTES = 6;
    private static final String WORD_SEPARATORS = " \t,./(){}[]:;~!@#$%^&*-=+|'`\"<>?";

    private record Fragment(List<MatchedToken> matches, double score) {
        int getStart() {
            return matches.getFirst().start();
        }

        int getEnd() {
            return matches.getLast().end();
        }

        int countUnmatchedWords() {
            return matches.getLast().position()
                    - matches.getFirst().position()
                    + 1
                    - matches.size();
        }
    }

    Bytes summarize(Bytes text, List<MatchedToken> matches, Tags tags) {
        List<Fragment> fragments =
                splitIntoFragments(matches).stream()
                        .sorted(Comparator.comparingDouble(Fragment::score).reversed())
                        .limit(fragmentCount)
                        .sorted(Comparator.comparingInt(Fragment::getStart))
                        .toList();
        var summary = new BytesBuilder();
        for (int i = 0; i < fragments.size(); i++) {
            Fragment fragment = fragments.get(i);
            int from = fragment.getStart();
            int to = fragment.getEnd();
            long remainingWords = contextWords - fragment.countUnmatchedWords();
            if (remainingWords > 0) {
                long contextBytes = remainingWords / 2 * AVERAGE_WORD_BYTES;
                int lowerLimit = i > 0 ? fragments.get(i - 1).getEnd() : 0;
                int upperLimit =
                        i + 1 < fragments.size()
                                ? fragments.get(i + 1).getStart()
                                : text.length() - 1;
                from =
                        findNextWordStart(
                                text, (int) Math.max(from - contextBytes, lowerLimit), from);
                to = findPreviousWordEnd(text, (int) Math.min(to + contextBytes, upperLimit), to);
            }
            appendCollapsingWhitespace(summary, tags.apply(text, from, to, fragment.matches()));
            summary.append(separator);
        }
        return summary;
    }

    /** Returns the start of a {@code text} without matches, as long as a summary would be. */
    Bytes truncate(Bytes text) {
        long wordCount = Math.min(contextWords * fragmentCount + 1, text.length());
        var head = new BytesBuilder();
        appendCollapsingWhitespace(
                head, text.slice(0, (int) Math.min(wordCount * AVERAGE_WORD_BYTES, text.length())));
        int end = head.length();
        if (wordCount * AVERAGE_WORD_BYTES < text.length()) {
            while (end > 0 && !isSeparator(head, end - 1)) {
                end--;
            }
        }
        return head.slice(0, end > 0 && head.byteAt(end - 1) == ' ' ? end - 1 : end);
    }

    private static List<Fragment> splitIntoFragments(List<MatchedToken> matches) {
        var fragments = new ArrayList<Fragment>();
        int first = 0;
        for (int end = 1; end <= matches.size(); end++) {
            if (end == matches.size()
                    || matches.get(end).position() - matches.get(end - 1).position()
                            > MAX_MATCH_DISTANCE) {
                List<MatchedToken> run = matches.subList(first, end);
                var weightsByTerm = new TreeMap<Integer, Double>();
                run.forEach(match -> weightsByTerm.put(match.termId(), match.weight()));
                fragments.add(
                        new Fragment(
                                run,
                                weightsByTerm.values().stream()
                                        .mapToDouble(weight -> weight)
                                        .sum()));
                first = end;
            }
        }
        return fragments;
    }

    /** Skips the word at {@code offset}, which may be cut, and the separators after it. */
    private static int findNextWordStart(Bytes text, int offset, int limit) {
        int start = offset;
        while (start < limit
                && !(start > offset && isSeparator(text, start - 1) && !isSeparator(text, start))) {
            start++;
        }
        return start;
    }

    /** As {@link #findNextWordStart}, backwards. The byte after the match is always included. */
    private static int findPreviousWordEnd(Bytes text, int offset, int limit) {
        int last = offset;
        while (last > limit
                && !(last < offset && isSeparator(text, last + 1) && !isSeparator(text, last))) {
            last--;
        }
        return last > limit || (last == limit && isSeparator(text, last)) ? last + 1 : limit;
    }

    private static boolean isSeparator(Bytes text, int offset) {
        return WORD_SEPARATORS.indexOf(text.byteAt(offset)) >= 0;
    }

    private static void appendCollapsingWhitespace(BytesBuilder target, Bytes text) {
        for (int i = 0; i < text.length(); i++) {
            if (!Character.isWhitespace(text.byteAt(i))) {
                target.append(text.byteAt(i));
            } else if (i == 0 || !Character.isWhitespace(text.byteAt(i - 1))) {
                target.append((byte) ' ');
            }
        }
    }
}
