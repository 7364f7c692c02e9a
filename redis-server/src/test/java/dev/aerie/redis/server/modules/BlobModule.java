package dev.aerie.redis.server.modules;

import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.AofRewriter;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;
import dev.aerie.redis.api.type.RdbFieldInput;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.testkit.CounterModule;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** An off-heap type: a list of byte strings, each in a block. The root holds their count. */
class BlobModule implements CommandModule, BlockCodec {
    final Type<BlockValue> type = Type.ofBlocks("test-blob", this);
    private final boolean hasRewriter;

    BlobModule(boolean hasRewriter) {
        this.hasRewriter = hasRewriter;
    }

    @Override
    public String name() {
        return "blobs";
    }

    @Override
    public void install(Registrar registrar) {
        registrar.add(type);
        registrar.add(
                CounterModule.createKeyCommand(
                        "blob.add",
                        (call, db, reply) -> {
                            try (var value = db.forWrite(call.arg(1), type)) {
                                if (!value.exists()) {
                                    value.create(Integer.BYTES);
                                }
                                reply.integer(addBlob(value, call.arg(2)));
                            }
                        },
                        Flag.WRITE),
                CounterModule.createKeyCommand(
                        "blob.get",
                        (call, db, reply) -> {
                            try (var value = db.forRead(call.arg(1), type)) {
                                reply.bulk(getBlob(value, call.asInt(2)));
                            }
                        },
                        Flag.READONLY),
                CounterModule.createKeyCommand(
                        "blob.zero",
                        (call, db, reply) -> {
                            try (var value = db.forWrite(call.arg(1), type)) {
                                value.fill(
                                        call.asInt(2), 0, value.getSize(call.asInt(2)), (byte) '0');
                                reply.ok();
                            }
                        },
                        Flag.WRITE));
    }

    private static int addBlob(MutableBlocks blocks, Bytes blob) {
        int block = blocks.allocate(blob.length());
        blocks.putBytes(block, 0, blob);
        blocks.putInt(Blocks.ROOT, 0, block);
        return block;
    }

    private static ByteSource getBlob(Blocks blocks, int block) {
        return blocks.slice(block, 0, blocks.getSize(block));
    }

    @Override
    public int encodingVersion() {
        return 0;
    }

    @Override
    public RdbSaver createSaver(Blocks blocks) {
        PrimitiveIterator.OfInt remaining =
                IntStream.rangeClosed(0, blocks.getInt(Blocks.ROOT, 0)).iterator();
        return out -> {
            while (remaining.hasNext() && !out.isFull()) {
                out.writeString(getBlob(blocks, remaining.nextInt()));
            }
            return !remaining.hasNext();
        };
    }

    @Override
    public @Nullable AofRewriter createRewriter(Blocks blocks) {
        PrimitiveIterator.OfInt remaining =
                IntStream.rangeClosed(1, blocks.getInt(Blocks.ROOT, 0)).iterator();
        return !hasRewriter
                ? null
                : out -> {
                    while (remaining.hasNext() && !out.isFull()) {
                        out.writeCommand("BLOB.ADD", getBlob(blocks, remaining.nextInt()));
                    }
                    return !remaining.hasNext();
                };
    }

    @Override
    public Loader createLoader(int encodingVersion) {
        return new Loader() {
            private int count = -1;

            @Override
            public boolean loadSlice(RdbFieldInput in, MutableBlocks blocks) {
                while (in.request(1)) {
                    if (count < 0) {
                        count =
                                ByteBuffer.wrap(in.readString().toArray())
                                        .order(ByteOrder.LITTLE_ENDIAN)
                                        .getInt();
                        blocks.resize(Blocks.ROOT, Integer.BYTES);
                    } else if (addBlob(blocks, in.readString()) == count) {
                        return true;
                    }
                }
                return false;
            }
        };
    }
}
