package dev.aerie.modules.search.suggest;

import java.util.ArrayList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An immutable node of a radix tree. An update copies the nodes on one path, so a snapshot is a
 * reference to the root. The bounds on the scores and lengths below a node guide the search for the
 * best completions.
 */
final class TrieNode {
    private static final TrieNode[] NO_CHILDREN = {};

    static final TrieNode EMPTY = new TrieNode("", 0, null, NO_CHILDREN);

    /** A string whose first {@code depth} characters are this node's path. */
    final String text;

    final int depth;
    final @Nullable Suggestion suggestion;

    /** Ordered by their characters at index {@code depth}. */
    final TrieNode[] children;

    final float maxScore;
    final int minLength;

    private TrieNode(String text, int depth, @Nullable Suggestion suggestion, TrieNode[] children) {
        this.text = text;
        this.depth = depth;
        this.suggestion = suggestion;
        this.children = children;
        float score = suggestion == null ? Float.NEGATIVE_INFINITY : suggestion.score();
        int length = suggestion == null ? Integer.MAX_VALUE : depth;
        for (TrieNode child : children) {
            score = Math.max(score, child.maxScore);
            length = Math.min(length, child.minLength);
        }
        maxScore = score;
        minLength = length;
    }

    @Nullable Suggestion find(String key) {
        if (key.length() <= depth) {
            return suggestion != null && suggestion.text().equals(key) ? suggestion : null;
        }
        int index = findChild(key.charAt(depth));
        return index < 0 ? null : children[index].find(key);
    }

    boolean containsIgnoringCase(String key) {
        if (!text.regionMatches(true, 0, key, 0, depth)) {
            return false;
        }
        return key.length() == depth
                ? suggestion != null
                : Arrays.stream(children).anyMatch(child -> child.containsIgnoringCase(key));
    }

    /** Returns this subtree with {@code added}, whose first {@code matched} characters match it. */
    TrieNode put(Suggestion added, int matched) {
        String key = added.text();
        int common = matched;
        while (common < depth
                && common < key.length()
                && key.charAt(common) == text.charAt(common)) {
            common++;
        }
        if (common < depth) {
            return new TrieNode(text, common, null, new TrieNode[] {this}).put(added, common);
        }
        if (key.length() == depth) {
            return new TrieNode(key, depth, added, children);
        }
        int index = findChild(key.charAt(depth));
        var updated = new ArrayList<>(Arrays.asList(children));
        if (index >= 0) {
            updated.set(index, children[index].put(added, depth));
        } else {
            updated.add(-index - 1, new TrieNode(key, key.length(), added, NO_CHILDREN));
        }
        return new TrieNode(text, depth, suggestion, updated.toArray(NO_CHILDREN));
    }

    /**
     * Returns this subtree without {@code key}, which it must contain, or null if that is empty.
     */
    @Nullable TrieNode remove(String key) {
        var remaining = new ArrayList<>(Arrays.asList(children));
        if (key.length() > depth) {
            int index = findChild(key.charAt(depth));
            TrieNode child = remaining.remove(index).remove(key);
            if (child != null) {
                remaining.add(index, child);
            }
        }
        Suggestion retained = key.length() == depth ? null : suggestion;
        if (retained == null && remaining.size() < 2) {
            return remaining.isEmpty() ? null : remaining.getFirst();
        }
        return new TrieNode(text, depth, retained, remaining.toArray(NO_CHILDREN));
    }

    /** As {@link Arrays#binarySearch(char[], char)}. */
    private int findChild(char character) {
        int low = 0;
        int high = children.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            char candidate = children[middle].text.charAt(depth);
            if (candidate == character) {
                return middle;
            } else if (candidate < character) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return -low - 1;
    }
}
