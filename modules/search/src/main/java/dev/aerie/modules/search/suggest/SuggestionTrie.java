package dev.aerie.modules.search.suggest;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A set of scored strings: the value of a suggestion key, or a spelling dictionary. */
public final class SuggestionTrie implements Iterable<Suggestion> {
    /** A suggestion, its string, its leaf, and its share of the inner nodes. */
    private static final int ENTRY_OVERHEAD_BYTES = 128;

    private TrieNode root = TrieNode.EMPTY;
    private int size;
    private long memoryUsage;

    /** Returns an independent copy, in constant time. */
    public SuggestionTrie copy() {
        var copy = new SuggestionTrie();
        copy.root = root;
        copy.size = size;
        copy.memoryUsage = memoryUsage;
        return copy;
    }

    public int size() {
        return size;
    }

    /** Estimates the heap bytes that the entries retain. */
    public long getMemoryUsage() {
        return memoryUsage;
    }

    public @Nullable Suggestion find(String text) {
        return root.find(text);
    }

    public boolean containsIgnoringCase(String text) {
        return root.containsIgnoringCase(text);
    }

    /** Adds or replaces {@code suggestion}, and returns whether its text is new. */
    public boolean put(Suggestion suggestion) {
        Suggestion previous = find(suggestion.text());
        root = root.put(suggestion, 0);
        size += previous == null ? 1 : 0;
        memoryUsage += estimateBytes(suggestion) - (previous == null ? 0 : estimateBytes(previous));
        return previous == null;
    }

    /** Removes {@code text}, and returns whether it was present. */
    public boolean remove(String text) {
        Suggestion previous = find(text);
        if (previous == null) {
            return false;
        }
        root = Objects.requireNonNullElse(root.remove(text), TrieNode.EMPTY);
        size--;
        memoryUsage -= estimateBytes(previous);
        return true;
    }

    /** Iterates over the current entries in lexicographic order. Later changes do not affect it. */
    @Override
    public Iterator<Suggestion> iterator() {
        var pending = new ArrayDeque<TrieNode>(size == 0 ? List.of() : List.of(root));
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return !pending.isEmpty();
            }

            @Override
            public Suggestion next() {
                while (true) {
                    TrieNode node = pending.pop();
                    Arrays.asList(node.children).reversed().forEach(pending::push);
                    if (node.suggestion != null) {
                        return node.suggestion;
                    }
                }
            }
        };
    }

    /** Returns the best {@code limit} completions of {@code prefix}, with their ranking scores. */
    List<Suggestion> complete(String prefix, int maxDistance, long limit) {
        return new CompletionSearch(prefix, maxDistance).findBest(root, limit);
    }

    private static long estimateBytes(Suggestion suggestion) {
        int payloadBytes = suggestion.payload().length();
        return ENTRY_OVERHEAD_BYTES
                + 2L * suggestion.text().length()
                + (payloadBytes == 0 ? 0 : 40 + payloadBytes);
    }
}
