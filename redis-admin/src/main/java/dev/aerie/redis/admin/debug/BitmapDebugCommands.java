package dev.aerie.redis.admin.debug;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.BitmapChunk;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.processor.RequestDispatcher;

/** The DEBUG subcommands that show a compressed bitmap, and unlock the commands that create one. */
public final class BitmapDebugCommands {
    private BitmapDebugCommands() {}

    public static void register(DebugSubcommands debug, RequestDispatcher dispatcher) {
        debug.add(
                "BITMAP-RAW key",
                3,
                "Returns a compressed bitmap as a string.",
                BitmapDebugCommands::writeRawBytes);
        debug.add(
                "MARK-INTERNAL-CLIENT [UNMARK]",
                -2,
                "Lets this client send the commands that only a primary may send.",
                (call, _, reply) -> {
                    boolean unmarks = call.is(2, "UNMARK");
                    if (call.count() > (unmarks ? 3 : 2)) {
                        throw Errors.subcommandSyntax(call);
                    }
                    ((Invocation) call).client().set(Client.Mode.INTERNAL, !unmarks);
                    dispatcher.refreshCommands();
                    reply.ok();
                });
    }

    private static void writeRawBytes(Call call, Db db, Reply reply) {
        try (var bitmap = db.forRead(call.arg(2), Type.BITMAP)) {
            if (!bitmap.exists()) {
                throw Errors.noSuchKey();
            }
            if (bitmap.getByteLength() > db.maxStringBytes()) {
                throw Errors.of("bitmap length exceeds proto-max-bulk-len, cannot materialize");
            }
            db.reserveMemory(bitmap.getByteLength());
            var bytes = new byte[(int) bitmap.getByteLength()];
            var chunk = new BitmapChunk();
            for (int from = 0; from < bytes.length; from += BitmapChunk.BYTES) {
                int count = Math.min(BitmapChunk.BYTES, bytes.length - from);
                bitmap.readChunk(from / BitmapChunk.BYTES, chunk);
                chunk.getContent(count).copyTo(0, bytes, from, count);
            }
            reply.bulk(Bytes.of(bytes));
        }
    }
}
