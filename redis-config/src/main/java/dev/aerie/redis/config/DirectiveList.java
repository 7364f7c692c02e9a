package dev.aerie.redis.config;

import java.util.List;

/**
 * The state behind a directive that is not a setting and occurs once for each entry, such as {@code
 * user}. An entry is the argument list of one directive.
 */
public interface DirectiveList {
    /** Returns the entries that reproduce the running state. */
    List<List<String>> getEntries();

    /**
     * Returns the identity of {@code entry}. An entry replaces an earlier one that has the same key
     * and another source, so a flag may repeat what CONFIG REWRITE has written to the file.
     */
    default Object getKey(List<String> entry) {
        return entry;
    }

    /** Returns {@code entry} as {@link #getEntries} would return it after loading it. */
    default List<String> normalizeEntry(List<String> entry) {
        return entry;
    }

    /** Whether a server has the normalized {@code entry} even without a directive for it. */
    default boolean isImplicit(List<String> entry) {
        return false;
    }

    /** Whether the order of the entries is part of the state. */
    default boolean isOrdered() {
        return true;
    }
}
