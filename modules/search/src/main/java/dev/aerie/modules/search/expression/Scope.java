package dev.aerie.modules.search.expression;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The document or result for which an {@link Expression} is evaluated. */
public interface Scope {
    /**
     * Returns the property at {@code index} of {@link Expression#getPropertyNames}, or null if it
     * is missing.
     */
    @Nullable PropertyValue getProperty(int index);

    /** Returns the query terms that the document has matched. */
    default List<Bytes> getMatchedTerms() {
        return List.of();
    }

    /** Returns whether a missing property is an error in a condition, instead of being false. */
    default boolean isStrict() {
        return true;
    }
}
