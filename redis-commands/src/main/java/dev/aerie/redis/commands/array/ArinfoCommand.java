package dev.aerie.redis.commands.array;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.ArrayValue;
import dev.aerie.redis.api.value.Type;

/** ARINFO. */
final class ArinfoCommand {
    private static final int BASIC_FIELD_COUNT = 7;
    private static final int FULL_FIELD_COUNT = 12;

    private ArinfoCommand() {}

    static void install(Registrar registrar) {
        registrar.add(
                ArrayFamily.declareRead("arinfo", -2)
                        .summary("Returns the size and the storage statistics of an array.")
                        .syntax("key [FULL]")
                        .complexity("O(1), or O(N) for N slices with FULL")
                        .handler(ArinfoCommand::describeArray));
    }

    private static void describeArray(Call call, Db db, Reply reply) {
        boolean isFull = call.is(2, "FULL");
        if (call.count() > (isFull ? 3 : 2)) {
            throw Errors.syntax();
        }
        try (var array = db.forRead(call.arg(1), Type.ARRAY)) {
            ArrayValue.Layout layout = array.getLayout();
            long insertIndex = array.getInsertIndex();
            reply.map(isFull ? FULL_FIELD_COUNT : BASIC_FIELD_COUNT);
            writeCount(reply, "count", array.size());
            writeCount(reply, "len", array.length());
            writeCount(
                    reply,
                    "next-insert-index",
                    insertIndex == ArrayValue.MAX_INDEX + 1 ? 0 : insertIndex);
            writeCount(reply, "slices", layout.sliceCount());
            writeCount(reply, "directory-size", layout.directoryCapacity());
            writeCount(reply, "super-dir-entries", 0); // one tree serves all indexes
            writeCount(reply, "slice-size", layout.sliceSize());
            if (isFull) {
                ArrayValue.SliceStats stats = array.computeSliceStats();
                writeCount(reply, "dense-slices", stats.denseCount());
                writeCount(reply, "sparse-slices", stats.sparseCount());
                writeRatio(reply, "avg-dense-size", stats.denseCapacity(), stats.denseCount());
                writeRatio(
                        reply, "avg-dense-fill", stats.denseElementCount(), stats.denseCapacity());
                writeRatio(reply, "avg-sparse-size", stats.sparseCapacity(), stats.sparseCount());
            }
        }
    }

    private static void writeCount(Reply reply, String name, long count) {
        reply.bulk(name);
        ArrayReplies.writeIndex(reply, count);
    }

    private static void writeRatio(Reply reply, String name, long dividend, long divisor) {
        reply.bulk(name);
        reply.number(divisor == 0 ? 0 : (double) dividend / divisor);
    }
}
