package dev.aerie.modules.search.aggregate;

import dev.aerie.modules.search.execution.QueryReplies;
import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.redis.api.Reply;
import java.util.List;

/** Writes the replies of FT.AGGREGATE and FT.HYBRID. */
final class PageWriter {
    /** The number of entries that {@link #writeHybridEntries} writes. */
    static final int HYBRID_ENTRY_COUNT = 4;

    private PageWriter() {}

    static void writeAggregate(PipelineTask.Page page, boolean isExpanded, Reply reply) {
        if (!reply.isResp3()) {
            reply.array(1L + page.rows().size());
            reply.integer(page.totalCount());
            page.rows().forEach(row -> writeProperties(row, false, reply));
            return;
        }
        QueryReplies.writeResultMap(
                page.rows(),
                1,
                row -> {
                    reply.status("extra_attributes");
                    writeProperties(row, isExpanded, reply);
                },
                isExpanded,
                page.totalCount(),
                page.warnings(),
                reply);
    }

    /** Writes the entries of a map that the caller has started. */
    static void writeHybridEntries(
            PipelineTask.Page page, boolean isExpanded, double elapsedMillis, Reply reply) {
        reply.status("total_results");
        reply.integer(page.totalCount());
        reply.status("results");
        reply.array(page.rows().size());
        page.rows().forEach(row -> writeProperties(row, isExpanded, reply));
        reply.status("warnings");
        QueryReplies.writeWarnings(page.warnings(), reply);
        reply.status("execution_time");
        reply.number(elapsedMillis);
    }

    private static void writeProperties(
            List<PropertyValue> properties, boolean isExpanded, Reply reply) {
        reply.map(properties.size() / 2);
        properties.forEach(value -> value.writeTo(reply, isExpanded));
    }
}
