package dev.aerie.modules.search.query;

import dev.aerie.modules.search.syntax.SearchError;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The scoring functions. */
public enum Scorer {
    BM25STD,

    /** {@link #BM25STD}, which the caller divides by the highest score among the matches. */
    BM25STD_NORM,

    BM25STD_TANH,
    BM25,
    TFIDF,
    TFIDF_DOCNORM,
    DISMAX,
    DOCSCORE,
    HAMMING;

    private static final Map<String, Scorer> BY_NAME =
            Stream.of(values())
                    .collect(
                            Collectors.toMap(
                                    scorer -> scorer.name().replace('_', '.'), scorer -> scorer));

    /** Returns the scorer of {@code name}, such as {@code TFIDF.DOCNORM}, or throws. */
    public static Scorer parse(String name) {
        Scorer scorer = BY_NAME.get(name.toUpperCase(Locale.ROOT));
        if (scorer == null) {
            throw SearchError.QUERY_BAD.create("No such scorer %.128s".formatted(name));
        }
        return scorer;
    }
}
