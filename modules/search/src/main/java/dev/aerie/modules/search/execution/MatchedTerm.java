package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.index.TermKind;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A text term of a query that a document has.
 *
 * @param fields the numbers of the fields in which the query looks for it, or null for all
 */
public record MatchedTerm(TermKind kind, Bytes text, @Nullable BitSet fields, double idf) {}
