package dev.aerie.redis.server.check;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.protocol.InlineWords;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.Store;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** The keys of a dataset by type and by their size in memory, as MEMORY USAGE reports it. */
final class KeySummary {
    private static final String ROW_FORMAT = "%-12s %11s %15s %11s %9s %7s %7s  %s%n";
    private static final long[] SIZE_BOUNDS = {1 << 10, 64 << 10, 1 << 20, Long.MAX_VALUE};
    private static final int MAX_SHOWN_KEY_BYTES = 60;
    private static final int SCAN_COUNT = 1_000;

    private static final class TypeTotals {
        final long[] keyCountsBySize = new long[SIZE_BOUNDS.length];
        long totalBytes;
        long largestBytes = -1;
        String largestKey = "";
    }

    private final Map<String, TypeTotals> totalsByType = new TreeMap<>();
    private final List<String> databaseLines = new ArrayList<>();

    static KeySummary collect(Store store) {
        var summary = new KeySummary();
        for (int index = 0; index < store.databaseCount(); index++) {
            Database database = store.database(index);
            if (database.size() > 0) {
                summary.addDatabase(database);
            }
        }
        return summary;
    }

    private void addDatabase(Database database) {
        databaseLines.add(
                "db%s: %s keys, %s with a TTL"
                        .formatted(database.index(), database.size(), database.expiringKeyCount()));
        long cursor = 0;
        do {
            cursor = database.scan(cursor, SCAN_COUNT, (key, type) -> addKey(database, key, type));
        } while (cursor != 0);
    }

    private void addKey(Database database, Bytes key, Type<?> type) {
        long bytes = database.getMemoryUsage(key);
        TypeTotals totals = totalsByType.computeIfAbsent(type.name(), _ -> new TypeTotals());
        int sizeIndex = 0;
        while (bytes >= SIZE_BOUNDS[sizeIndex]) {
            sizeIndex++;
        }
        totals.keyCountsBySize[sizeIndex]++;
        totals.totalBytes += bytes;
        if (bytes > totals.largestBytes) {
            totals.largestBytes = bytes;
            totals.largestKey =
                    "%s in db%s, %s bytes"
                            .formatted(
                                    InlineWords.quote(key.prefix(MAX_SHOWN_KEY_BYTES)),
                                    database.index(),
                                    bytes);
        }
    }

    void print(PrintStream out) {
        if (totalsByType.isEmpty()) {
            out.println("No keys");
            return;
        }
        databaseLines.forEach(out::println);
        out.printf(
                ROW_FORMAT, "Type", "Keys", "Bytes", "<1K", "<64K", "<1M", ">=1M", "Largest key");
        totalsByType.forEach((type, totals) -> {
            long[] counts = totals.keyCountsBySize;
            out.printf(
                    ROW_FORMAT,
                    type,
                    LongStream.of(counts).sum(),
                    totals.totalBytes,
                    counts[0],
                    counts[1],
                    counts[2],
                    counts[3],
                    totals.largestKey);
        });
    }
}
