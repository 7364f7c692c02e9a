package dev.aerie.bench.data;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.formatMember;

import dev.aerie.bench.client.RequestBuffer;

/** Generates the state that a stream has beside its entries. */
public final class StreamGenerators {
    /** The default of {@code stream-idmp-maxsize}. */
    private static final int IIDS_PER_PRODUCER = 100;

    private StreamGenerators() {}

    /** The stream "pending", whose entries are all pending for "reader" of the group "readers". */
    public static DataGenerator forPendingEntries() {
        return DataGenerator.perItem(StreamGenerators::addPendingEntry);
    }

    /** As {@link #forPendingEntries}, with every entry NACKed. */
    public static DataGenerator forNackedEntries() {
        return DataGenerator.perItem((out, i) ->
                addPendingEntry(out, i)
                        .add("XNACK", "pending", "readers", "FAIL", "IDS", 1, i + 1));
    }

    /** An empty stream that tracks one 16-byte idempotent ID for each item. */
    public static DataGenerator forIdempotentIds() {
        return DataGenerator.perItem((out, i) -> {
            out.add(
                    "XADD",
                    "stream",
                    "IDMP",
                    formatKey(i / IIDS_PER_PRODUCER),
                    formatMember(i),
                    "MAXLEN",
                    0,
                    "*",
                    "field",
                    "value");
            if (i == 0) {
                out.add("XCFGSET", "stream", "IDMP-DURATION", 86_400);
            }
        });
    }

    private static RequestBuffer addPendingEntry(RequestBuffer out, int index) {
        if (index == 0) {
            out.add("XGROUP", "CREATE", "pending", "readers", 0, "MKSTREAM");
        }
        return out.add("XADD", "pending", index + 1, "field", formatMember(index))
                .add("XREADGROUP", "GROUP", "readers", "reader", "STREAMS", "pending", ">");
    }
}
