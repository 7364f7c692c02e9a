package dev.aerie.modules.search.text;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The words that an index leaves out. */
public final class StopWords {
    public static final StopWords NONE = of(List.of());

    public static final StopWords DEFAULT =
            of(
                    Stream.of(
                                    "a", "an", "and", "are", "as", "at", "be", "but", "by", "for",
                                    "if", "in", "into", "is", "it", "no", "not", "of", "on", "or",
                                    "such", "that", "the", "their", "then", "there", "these",
                                    "they", "this", "to", "was", "will", "with")
                            .map(Bytes::of)
                            .toList());

    private final Set<Bytes> words;

    private StopWords(Set<Bytes> words) {
        this.words = words;
    }

    /** Returns the set of {@code words}, which are copied in lower case. */
    public static StopWords of(List<Bytes> words) {
        return new StopWords(
                words.stream()
                        .map(word -> CaseFolding.toLowerCase(word).copy())
                        .collect(Collectors.toSet()));
    }

    /** Returns whether the lower-case {@code term} is a stop word. */
    public boolean contains(Bytes term) {
        return words.contains(term);
    }

    /** Returns whether this is {@link #DEFAULT}, rather than a list that a user has given. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isDefault() {
        return this == DEFAULT;
    }

    /** Returns the words in ascending order. */
    public List<Bytes> getWords() {
        return words.stream().sorted().toList();
    }
}
