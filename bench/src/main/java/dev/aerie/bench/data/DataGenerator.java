package dev.aerie.bench.data;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.generateValue;

import dev.aerie.bench.client.PollingConnection;
import dev.aerie.bench.client.RequestBuffer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;

/** Renders the commands that create a range of keys or elements. */
@FunctionalInterface
public interface DataGenerator {
    /** The default size of a string value. */
    int VALUE_BYTES = 32;

    /** Renders the items with indexes {@code from} (inclusive) to {@code to} (exclusive). */
    void render(RequestBuffer out, int from, int to);

    /** Renders the commands that each connection must run before it uses the items. */
    default void renderConnectionSetup(RequestBuffer out) {}

    /** Renders one item. */
    @FunctionalInterface
    interface ItemRenderer {
        void render(RequestBuffer out, int index);
    }

    static DataGenerator perItem(ItemRenderer item) {
        return (out, from, to) -> {
            for (int index = from; index < to; index++) {
                item.render(out, index);
            }
        };
    }

    static DataGenerator forStrings(int valueBytes) {
        return perItem(
                (out, index) -> out.add("SET", formatKey(index), generateValue(index, valueBytes)));
    }

    static DataGenerator forStringsWithTtl() {
        return perItem((out, index) ->
                out.add("SET", formatKey(index), generateValue(index, VALUE_BYTES), "EX", 86_400));
    }

    /** Creates the items on {@code server}, through a new connection. */
    default void load(InetSocketAddress server, int from, int to) throws IOException {
        try (var connection = new PollingConnection(server)) {
            load(connection, from, to);
        }
    }

    /**
     * Creates the items through {@code connection}, rendering each chunk while the server executes
     * the previous one.
     */
    default void load(PollingConnection connection, int from, int to) throws IOException {
        int chunkBytes = 64 * 1024;
        int itemsPerRender = 50;
        var chunks = List.of(new RequestBuffer(), new RequestBuffer());
        for (int next = from, chunkIndex = 0; next < to; chunkIndex++) {
            RequestBuffer chunk = chunks.get(chunkIndex % 2);
            chunk.clear();
            while (next < to && chunk.getSizeBytes() < chunkBytes) {
                int end = Math.min(to, next + itemsPerRender);
                render(chunk, next, end);
                next = end;
            }
            connection.awaitReplies();
            connection.send(chunk);
        }
        connection.awaitReplies();
    }
}
