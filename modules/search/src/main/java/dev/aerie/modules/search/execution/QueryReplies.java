package dev.aerie.modules.search.execution;

import dev.aerie.redis.api.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The parts that the replies of FT.SEARCH and FT.AGGREGATE share. */
public final class QueryReplies {
    public static final String TIMEOUT_MESSAGE = "Timeout limit was reached";

    private QueryReplies() {}

    /** Returns the reasons for which a result is partial. */
    public static List<String> listWarnings(boolean hasTimedOut, boolean isTruncated) {
        List<String> warnings = new ArrayList<>(0);
        if (hasTimedOut) {
            warnings.add(TIMEOUT_MESSAGE);
        }
        if (isTruncated) {
            warnings.add("Max prefix expansions limit was reached");
        }
        return warnings;
    }

    public static void writeWarnings(List<String> warnings, Reply reply) {
        reply.array(warnings.size());
        warnings.forEach(reply::status);
    }

    /**
     * Writes the RESP3 map of results, in which {@code rowWriter} writes {@code entryCount} entries
     * of each row.
     */
    public static <T> void writeResultMap(
            List<T> rows,
            int entryCount,
            Consumer<T> rowWriter,
            boolean isExpanded,
            long totalCount,
            List<String> warnings,
            Reply reply) {
        reply.map(5);
        reply.status("attributes");
        reply.array(0);
        reply.status("format");
        reply.status(isExpanded ? "EXPAND" : "STRING");
        reply.status("results");
        reply.array(rows.size());
        for (T row : rows) {
            reply.map(entryCount + 1L);
            rowWriter.accept(row);
            reply.status("values");
            reply.array(0);
        }
        reply.status("total_results");
        reply.integer(totalCount);
        reply.status("warning");
        writeWarnings(warnings, reply);
    }
}
