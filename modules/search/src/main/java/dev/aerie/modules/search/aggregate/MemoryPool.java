package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.config.SearchSettings;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.host.MemoryAccount;

/**
 * The heap that all running aggregations and open cursors of one server may retain together. It
 * counts against {@code maxmemory}, of which it takes only a share, so that no query evicts all
 * keys.
 */
final class MemoryPool {
    private static final int SHARE_DIVISOR = 4;

    private final SearchSettings settings;
    private final MemoryAccount account;
    private final long maxHeapBytes = Runtime.getRuntime().maxMemory();
    private long usedBytes;

    MemoryPool(SearchSettings settings, MemoryAccount account) {
        this.settings = settings;
        this.account = account;
    }

    private long getLimitBytes() {
        long maxMemoryBytes = account.getLimitBytes();
        long totalBytes =
                maxMemoryBytes == 0 ? maxHeapBytes : Math.min(maxMemoryBytes, maxHeapBytes);
        return Math.min(settings.maxAggregateBytes(), totalBytes / SHARE_DIVISOR);
    }

    /** One pipeline's share of the pool. */
    final class Reservation {
        private long reservedBytes;

        /**
         * Reserves {@code bytes}, or releases them if that is negative.
         *
         * @throws CommandException if the pool is exhausted
         */
        void add(long bytes) {
            checkAvailable(bytes);
            usedBytes += bytes;
            reservedBytes += bytes;
            account.addHeap(bytes);
        }

        long getBytes() {
            return reservedBytes;
        }

        /** Throws as {@link #add} does, for memory that is not retained. */
        void checkAvailable(long bytes) {
            if (bytes > 0 && usedBytes + bytes > getLimitBytes()) {
                throw SearchError.OOM.create(
                        "Aggregations and cursors need more than "
                                + getLimitBytes()
                                + " bytes: search-max-aggregate-memory, or a quarter of maxmemory or of the heap");
            }
        }

        void releaseAll() {
            add(-reservedBytes);
        }
    }
}
