package dev.aerie.modules.search.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;

/** Helpers for the tests of aggregations. Their index is named {@code idx}. */
abstract class AggregateTestBase extends ServerTest {
    /** Runs FT.AGGREGATE, and returns each row as {@code name=value} pairs. */
    List<String> aggregate(String queryAndSteps) {
        return formatRows(client.call("FT.AGGREGATE idx " + queryAndSteps));
    }

    static List<String> formatRows(Frame reply) {
        assertThat(reply.isError()).as(reply::text).isFalse();
        return reply.items().stream().skip(1).map(AggregateTestBase::formatRow).toList();
    }

    static String formatRow(Frame row) {
        return row.items().stream()
                .gather(Gatherers.windowFixed(2))
                .map(pair -> pair.getFirst().text() + "=" + formatValue(pair.getLast()))
                .collect(Collectors.joining(" "));
    }

    private static String formatValue(Frame value) {
        return value.isNull()
                ? "null"
                : value.isAggregate()
                        ? value.items().stream()
                                .map(AggregateTestBase::formatValue)
                                .toList()
                                .toString()
                        : value.text();
    }

    /** Adds the hashes {@code doc:0} and so on, each with its number in the field {@code n}. */
    void addNumberedDocuments(int count) {
        client.call(
                "EVAL",
                "for i = 0, ARGV[1] - 1 do redis.call('HSET', 'doc:' .. i, 'n', i) end",
                0,
                count);
    }
}
