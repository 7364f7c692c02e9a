package dev.aerie.modules.timeseries.storage;

import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/**
 * Finds the chunks of a series by timestamp. The last chunk is in the root block. The others are
 * entries of a two-level tree, so that no update moves, and no snapshot copies, a large block.
 *
 * <pre>
 * directory: block (4) of each page
 * page:      first timestamp (8) | block (4), for each of 1 to 256 chunks
 * </pre>
 */
public final class ChunkDirectory {
    private static final int ENTRY_BYTES = Long.BYTES + Integer.BYTES;
    private static final int MAX_PAGE_ENTRIES = 256;

    private ChunkDirectory() {}

    public static int getFirst(Blocks series) {
        int directory = Series.getDirectory(series);
        return directory == Blocks.ROOT
                ? Blocks.ROOT
                : getChunk(series, getPage(series, directory, 0), 0);
    }

    /** Returns the last chunk that starts at or before {@code timestamp}, or else the first. */
    static int find(Blocks series, long timestamp) {
        int directory = Series.getDirectory(series);
        if (directory == Blocks.ROOT
                || timestamp >= Chunks.getFirstTimestamp(series, Blocks.ROOT)) {
            return Blocks.ROOT;
        }
        int page = getPage(series, directory, findPageIndex(series, directory, timestamp));
        return getChunk(series, page, Math.max(countEntriesUpTo(series, page, timestamp) - 1, 0));
    }

    /** Returns the chunk after {@code chunk}, or {@link Chunks#NONE}. */
    public static int getNext(Blocks series, int chunk) {
        if (chunk == Blocks.ROOT) {
            return Chunks.NONE;
        }
        long timestamp = Chunks.getFirstTimestamp(series, chunk);
        int directory = Series.getDirectory(series);
        int pageIndex = findPageIndex(series, directory, timestamp);
        int page = getPage(series, directory, pageIndex);
        int index = countEntriesUpTo(series, page, timestamp);
        if (index < getEntryCount(series, page)) {
            return getChunk(series, page, index);
        }
        return pageIndex + 1 < getPageCount(series, directory)
                ? getChunk(series, getPage(series, directory, pageIndex + 1), 0)
                : Blocks.ROOT;
    }

    /** Returns the chunk before {@code chunk}, which must have a sample, or {@link Chunks#NONE}. */
    static int getPrevious(Blocks series, int chunk) {
        int previous = find(series, Chunks.getFirstTimestamp(series, chunk) - 1);
        return previous == chunk ? Chunks.NONE : previous;
    }

    /** Returns the last chunk outside the root block, which must exist. */
    static int getLastEntry(Blocks series) {
        int directory = Series.getDirectory(series);
        int page = getPage(series, directory, getPageCount(series, directory) - 1);
        return getChunk(series, page, getEntryCount(series, page) - 1);
    }

    static void insert(MutableBlocks series, int chunk) {
        int directory = Series.getDirectory(series);
        if (directory == Blocks.ROOT) {
            directory = series.allocate(Integer.BYTES);
            series.putInt(directory, 0, series.allocate(0));
            Series.setDirectory(series, directory);
        }
        long timestamp = Chunks.getFirstTimestamp(series, chunk);
        int pageIndex = findPageIndex(series, directory, timestamp);
        int page = getPage(series, directory, pageIndex);
        int index = countEntriesUpTo(series, page, timestamp);
        Series.splice(series, page, index * ENTRY_BYTES, 0, ENTRY_BYTES);
        series.putLong(page, index * ENTRY_BYTES, timestamp);
        series.putInt(page, index * ENTRY_BYTES + Long.BYTES, chunk);
        Series.addToChunkCount(series, 1);
        if (getEntryCount(series, page) > MAX_PAGE_ENTRIES) {
            // Appending leaves full pages behind.
            int keptBytes =
                    (index == MAX_PAGE_ENTRIES ? index : MAX_PAGE_ENTRIES / 2) * ENTRY_BYTES;
            int movedBytes = series.getSize(page) - keptBytes;
            int newPage = series.allocate(movedBytes);
            series.copy(page, keptBytes, newPage, 0, movedBytes);
            series.resize(page, keptBytes);
            Series.splice(series, directory, (pageIndex + 1) * Integer.BYTES, 0, Integer.BYTES);
            series.putInt(directory, (pageIndex + 1) * Integer.BYTES, newPage);
        }
    }

    /** Removes the entry of the chunk that was inserted with the first {@code timestamp}. */
    static void remove(MutableBlocks series, long timestamp) {
        int directory = Series.getDirectory(series);
        int pageIndex = findPageIndex(series, directory, timestamp);
        int page = getPage(series, directory, pageIndex);
        Series.addToChunkCount(series, -1);
        if (getEntryCount(series, page) > 1) {
            int index = countEntriesUpTo(series, page, timestamp) - 1;
            Series.splice(series, page, index * ENTRY_BYTES, ENTRY_BYTES, 0);
            return;
        }
        series.free(page);
        if (getPageCount(series, directory) > 1) {
            Series.splice(series, directory, pageIndex * Integer.BYTES, Integer.BYTES, 0);
        } else {
            series.free(directory);
            Series.setDirectory(series, Blocks.ROOT);
        }
    }

    /** Returns the index of the last page that starts at or before {@code timestamp}, or 0. */
    private static int findPageIndex(Blocks series, int directory, long timestamp) {
        int low = 0;
        for (int high = getPageCount(series, directory) - 1; low < high; ) {
            int middle = (low + high + 1) >>> 1;
            if (series.getLong(getPage(series, directory, middle), 0) <= timestamp) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    private static int countEntriesUpTo(Blocks series, int page, long timestamp) {
        int low = 0;
        for (int high = getEntryCount(series, page); low < high; ) {
            int middle = (low + high) >>> 1;
            if (series.getLong(page, middle * ENTRY_BYTES) <= timestamp) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private static int getPageCount(Blocks series, int directory) {
        return series.getSize(directory) / Integer.BYTES;
    }

    private static int getPage(Blocks series, int directory, int pageIndex) {
        return series.getInt(directory, pageIndex * Integer.BYTES);
    }

    private static int getEntryCount(Blocks series, int page) {
        return series.getSize(page) / ENTRY_BYTES;
    }

    private static int getChunk(Blocks series, int page, int index) {
        return series.getInt(page, index * ENTRY_BYTES + Long.BYTES);
    }
}
