package dev.aerie.modules.search.suggest;

import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/**
 * A best-first search for the strings that start with a prefix, ignoring case and within an edit
 * distance. It expands only the subtrees whose upper bound reaches the scores that it returns.
 */
final class CompletionSearch {
    /**
     * A subtree with an upper bound as its {@code score}, or a single result.
     *
     * @param distances the edit distance from each prefix of the query to the node's path
     * @param bestDistance the least edit distance from the query to any prefix of that path
     */
    private record Candidate(
            float score,
            TrieNode node,
            boolean isResult,
            List<Integer> distances,
            int bestDistance) {}

    private final String prefix;
    private final int maxDistance;
    private final PriorityQueue<Candidate> queue = new PriorityQueue<>(CompletionSearch::compare);

    CompletionSearch(String prefix, int maxDistance) {
        this.prefix = prefix;
        this.maxDistance = maxDistance;
    }

    List<Suggestion> findBest(TrieNode root, long limit) {
        enqueueSubtree(
                root,
                0,
                IntStream.rangeClosed(0, prefix.length()).boxed().toList(),
                prefix.length());
        var results = new ArrayList<Suggestion>();
        while (results.size() < limit && !queue.isEmpty()) {
            Candidate best = queue.remove();
            TrieNode node = best.node();
            Suggestion suggestion = node.suggestion;
            if (suggestion != null && best.isResult()) {
                results.add(new Suggestion(suggestion.text(), best.score(), suggestion.payload()));
                continue;
            }
            if (suggestion != null && best.bestDistance() <= maxDistance) {
                float score =
                        suggestion.text().equalsIgnoreCase(prefix)
                                ? Integer.MAX_VALUE
                                : suggestion.score();
                queue.add(
                        new Candidate(
                                applyPenalties(
                                        score,
                                        best.bestDistance(),
                                        Math.abs(node.depth - prefix.length())),
                                node,
                                true,
                                List.of(),
                                0));
            }
            for (TrieNode child : node.children) {
                enqueueSubtree(child, node.depth, best.distances(), best.bestDistance());
            }
        }
        return results;
    }

    private void enqueueSubtree(
            TrieNode node, int parentDepth, List<Integer> parentDistances, int parentBestDistance) {
        List<Integer> distances = parentDistances;
        int bestDistance = parentBestDistance;
        int minDistance = Collections.min(distances);
        for (int i = parentDepth;
                i < node.depth && minDistance < Math.min(bestDistance, maxDistance + 1);
                i++) {
            distances = advance(distances, node.text.charAt(i));
            bestDistance = Math.min(bestDistance, distances.getLast());
            minDistance = Collections.min(distances);
        }
        minDistance = Math.min(minDistance, bestDistance);
        if (minDistance <= maxDistance) {
            boolean mayHoldExactMatch = minDistance == 0 && node.minLength <= prefix.length();
            float maxScore = Math.max(node.maxScore, mayHoldExactMatch ? Integer.MAX_VALUE : 0);
            float bound =
                    applyPenalties(
                            maxScore, minDistance, Math.max(0, node.minLength - prefix.length()));
            queue.add(new Candidate(bound, node, false, distances, bestDistance));
        }
    }

    /** Returns the next row of the Levenshtein matrix. */
    private List<Integer> advance(List<Integer> row, char character) {
        var next = new ArrayList<Integer>(row.size());
        next.add(row.getFirst() + 1);
        for (int i = 0; i < prefix.length(); i++) {
            int substitution =
                    row.get(i) + (foldCase(prefix.charAt(i)) == foldCase(character) ? 0 : 1);
            next.add(Math.min(substitution, Math.min(row.get(i + 1), next.get(i)) + 1));
        }
        return next;
    }

    private static char foldCase(char character) {
        return Character.toLowerCase(Character.toUpperCase(character));
    }

    private static float applyPenalties(float score, int distance, int lengthDifference) {
        return (float)
                ((float) (score * Math.exp(-2 * distance)) / Math.sqrt(1.0 + lengthDifference));
    }

    /** Orders by descending score, then by path. */
    private static int compare(Candidate first, Candidate second) {
        int order = Float.compare(second.score(), first.score());
        return order != 0
                ? order
                : CharBuffer.wrap(first.node().text, 0, first.node().depth)
                        .compareTo(CharBuffer.wrap(second.node().text, 0, second.node().depth));
    }
}
