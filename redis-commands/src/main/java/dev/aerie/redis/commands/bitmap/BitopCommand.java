package dev.aerie.redis.commands.bitmap;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.BitSequence;
import dev.aerie.redis.api.value.BitmapChunk;
import dev.aerie.redis.api.value.BitmapValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;

/** BITOP and BITROAROP. The result is a compressed bitmap if any source is one. */
final class BitopCommand {
    private static final BitOperation[] OPERATIONS = BitOperation.values();
    private static final int FIRST_SOURCE = 3;
    private static final KeyEvent SET = KeyEvent.string("set");
    private static final KeyEvent COMPRESSED_SET = new KeyEvent(KeyEvent.Group.BITMAP, "set");

    /** NOT may always fill this many chunks that its source lacks, which cover 512 MB. */
    private static final long MIN_MISSING_CHUNK_LIMIT = 65_536;

    private final BitmapKeys keys;
    private final BitmapCombiner combiner = new BitmapCombiner();

    BitopCommand(BitmapKeys keys) {
        this.keys = keys;
    }

    void install(Registrar registrar) {
        registrar.add(
                declareArguments(BitmapFamily.declareCommand("bitop", -4, "2.6.0"))
                        .summary("Applies a bitwise operation to bitmaps, and stores the result.")
                        .flags(Flag.WRITE, Flag.DENYOOM)
                        .handler((call, db, reply) -> bitop(call, db, reply, false)),
                declareArguments(BitmapFamily.declareInternalCommand("bitroarop", -4))
                        .summary("As BITOP, but the result is always a compressed bitmap.")
                        .handler((call, db, reply) -> bitop(call, db, reply, true)));
    }

    private static CommandBuilder declareArguments(CommandBuilder command) {
        return command.syntax("(AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE) destkey:key key...")
                .complexity("O(N*M) for N sources of up to M bytes")
                .key(2, KeyFlag.OW, KeyFlag.UPDATE)
                .keys(FIRST_SOURCE, -1, 1, KeyFlag.RO, KeyFlag.ACCESS);
    }

    private static BitOperation parseOperation(Call call) {
        for (BitOperation operation : OPERATIONS) {
            if (call.is(1, operation.name())) {
                checkSourceCount(operation, call.count() - FIRST_SOURCE);
                return operation;
            }
        }
        throw Errors.syntax();
    }

    private static void checkSourceCount(BitOperation operation, int count) {
        if (operation == BitOperation.NOT && count > 1) {
            throw Errors.of("BITOP NOT must be called with a single source key.");
        }
        if (isExtendedOperation(operation) && operation != BitOperation.ONE && count < 2) {
            throw Errors.of(
                    "BITOP " + operation + " must be called with at least two source keys.");
        }
    }

    /** Valkey lacks these operations, so their effect on strings is propagated instead. */
    private static boolean isExtendedOperation(BitOperation operation) {
        return operation.compareTo(BitOperation.NOT) > 0;
    }

    private void bitop(Call call, Db db, Reply reply, boolean alwaysCompresses) {
        BitOperation operation = parseOperation(call);
        var sources = new BitSequence[call.count() - FIRST_SOURCE];
        long byteLength = 0;
        boolean compresses = alwaysCompresses;
        for (int i = 0; i < sources.length; i++) {
            Value source = db.forRead(call.arg(FIRST_SOURCE + i), Type.ANY); // closed on return
            sources[i] = keys.createBits(source);
            byteLength = Math.max(byteLength, sources[i].getByteLength());
            compresses |= source.type() == Type.BITMAP;
        }
        if (operation == BitOperation.NOT && sources[0] instanceof BitmapValue bitmap) {
            checkMissingChunks(bitmap, db);
        }
        try (var target = db.forOverwrite(call.arg(2), Type.ANY)) {
            if (byteLength == 0) {
                deleteTarget(call, operation, target);
            } else {
                Type<?> type = compresses || keys.shouldCompress(call) ? Type.BITMAP : Type.STRING;
                try (Value result = db.scratch(type)) { // the target may be one of the sources
                    combiner.combine(
                            operation,
                            sources,
                            byteLength,
                            result instanceof BitmapValue bitmap ? bitmap : keys.getBits(result));
                    result.moveTo(target);
                }
                target.announce(type == Type.BITMAP ? COMPRESSED_SET : SET);
                if (type == Type.BITMAP && !compresses) {
                    call.propagate("BITROAROP").add(call, 1, call.count());
                } else if (type == Type.STRING && isExtendedOperation(operation)) {
                    call.propagate("SET").add(call.arg(2)).add(target.as(Type.STRING));
                }
            }
        }
        reply.integer(byteLength);
    }

    private static void deleteTarget(Call call, BitOperation operation, Value target) {
        if (target.delete()) {
            target.announce(KeyEvent.DEL);
            if (isExtendedOperation(operation)) {
                call.propagate("DEL").add(call.arg(2));
            }
        }
    }

    /** Limits what the complement of a short encoding of a long bitmap allocates. */
    private static void checkMissingChunks(BitmapValue source, Db db) {
        long reachableCount = Math.ceilDiv(db.maxBitmapBytes() + Long.BYTES, BitmapChunk.BYTES);
        long limit = Math.max(reachableCount, MIN_MISSING_CHUNK_LIMIT);
        if (Math.ceilDiv(source.getByteLength(), BitmapChunk.BYTES) - source.getChunkCount()
                > limit) {
            throw Errors.of(
                    "BITOP NOT would materialize more than " + limit + " missing Roaring chunks");
        }
    }
}
