package dev.aerie.modules.search.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Helpers for the tests of FT.SEARCH. Their index is named {@code idx}. */
abstract class SearchTestBase extends ServerTest {
    /** Returns the keys that match {@code query} in dialect 2, in the order of the reply. */
    List<String> search(String query, Object... options) {
        return searchInDialect(2, query, options);
    }

    List<String> searchInDialect(int dialect, String query, Object... options) {
        Frame reply =
                client.call(
                        "FT.SEARCH idx",
                        Stream.concat(
                                        Stream.of(
                                                query,
                                                "NOCONTENT",
                                                "LIMIT",
                                                0,
                                                100_000,
                                                "DIALECT",
                                                dialect),
                                        Stream.of(options))
                                .toArray());
        assertThat(reply.isError()).as(() -> query + ": " + reply.text()).isFalse();
        assertThat(reply.items().getFirst().text())
                .as(query)
                .isEqualTo(String.valueOf(reply.items().size() - 1));
        return reply.items().stream().skip(1).map(Frame::text).toList();
    }

    /** Expects the matches of {@code query} in any order. {@code keys} are separated by spaces. */
    void assertMatches(String query, @Nullable String keys, Object... options) {
        assertThat(search(query, options)).as(query).containsExactlyInAnyOrder(splitKeys(keys));
    }

    static String[] splitKeys(@Nullable String keys) {
        return keys == null || keys.isEmpty() ? new String[0] : keys.split(" ", -1);
    }

    Frame getInfo(String name) {
        List<Frame> pairs = client.call("FT.INFO idx").items();
        return pairs.get(pairs.stream().map(Frame::bytes).toList().indexOf(Bytes.of(name)) + 1);
    }

    /**
     * Adds the hashes {@code doc:0} and so on, with the fields {@code n}, {@code tag} and {@code
     * text}.
     */
    void addDocuments(int count) {
        client.send(
                        "EVAL",
                        "for i = 0, ARGV[1] - 1 do redis.call('HSET', 'doc:' .. i, 'n', i, 'tag', 't' .. i % 10, 'text', 'common w' .. i) end",
                        0,
                        count)
                .expectNull();
    }

    static byte[] encodeFloats(double... elements) {
        ByteBuffer buffer =
                ByteBuffer.allocate(elements.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        Arrays.stream(elements).forEach(element -> buffer.putFloat((float) element));
        return buffer.array();
    }
}
