package dev.aerie.redis.commands.bitmap;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RO;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.bitmap.BitmapFamily.declareCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.BitSequence;
import dev.aerie.redis.api.value.Type;

/** GETBIT, SETBIT and BITCONVERT. */
final class BitCommands {
    private final BitmapKeys keys;

    BitCommands(BitmapKeys keys) {
        this.keys = keys;
    }

    void install(Registrar registrar) {
        registrar.add(
                declareCommand("getbit", 3, "2.2.0")
                        .summary("Returns the bit at an offset, or 0 past the end of the bitmap.")
                        .syntax("key offset:integer")
                        .complexity("O(1)")
                        .flags(READONLY, FAST)
                        .key(1, RO, ACCESS)
                        .member(2)
                        .handler(this::getBit),
                declareCommand("setbit", 4, "2.2.0")
                        .summary("Sets the bit at an offset, and returns its previous value.")
                        .syntax("key offset:integer value:integer")
                        .complexity("O(1)")
                        .flags(WRITE, DENYOOM)
                        .key(1, RW, ACCESS, UPDATE)
                        .member(2)
                        .notifies(BitmapKeys.SETBIT)
                        .handler(this::setBit),
                BitmapFamily.declareInternalCommand("bitconvert", 2)
                        .summary("Turns a string or a missing key into a compressed bitmap.")
                        .syntax("key")
                        .complexity("O(N) for a string of N bytes")
                        .key(1, RW, ACCESS, UPDATE)
                        .handler(BitCommands::convertKey));
    }

    private void getBit(Call call, Db db, Reply reply) {
        long offset = BitmapKeys.parseOffset(call.arg(2), 1, db);
        try (var value = db.forRead(call.arg(1), Type.ANY)) {
            reply.oneIf(keys.getBits(value).getBit(offset));
        }
    }

    private void setBit(Call call, Db db, Reply reply) {
        long offset = BitmapKeys.parseOffset(call.arg(2), 1, db);
        boolean bit = call.asLong(3, 0, 1, "bit is not an integer or out of range") == 1;
        try (var value = BitmapKeys.openForWrite(call, db)) {
            BitSequence bits = keys.prepareWrite(call, value);
            boolean grows = offset >>> 3 >= bits.getByteLength();
            boolean previous = bits.setBit(offset, bit);
            if (grows || previous != bit) {
                BitmapKeys.announceWrite(value);
            }
            reply.oneIf(previous);
        }
    }

    private static void convertKey(Call call, Db db, Reply reply) {
        try (var value = BitmapKeys.openForWrite(call, db)) {
            BitmapKeys.convert(value);
            reply.ok();
        }
    }
}
