package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.index.DocumentField;
import dev.aerie.modules.search.index.SearchIndex;
import dev.aerie.redis.api.Clock;
import org.jspecify.annotations.Nullable;

/** The state that the stages of one pipeline share. */
final class Execution {
    final SearchIndex index;
    final DocumentField.Format format;
    final MemoryPool.Reservation memory;

    /** Times each stage for FT.PROFILE, or is null. */
    final @Nullable Clock profileClock;

    /**
     * The reply's total: the rows from the source or the last GROUPBY that no FILTER has dropped.
     */
    long totalCount;

    Execution(
            SearchIndex index,
            DocumentField.Format format,
            MemoryPool.Reservation memory,
            @Nullable Clock profileClock) {
        this.index = index;
        this.format = format;
        this.memory = memory;
        this.profileClock = profileClock;
    }
}
