package dev.aerie.redis.store.list;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.store.listpack.Listpacks;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import dev.aerie.redis.store.memory.OffHeapBytes;
import dev.aerie.redis.store.rdb.LittleEndian;
import dev.aerie.redis.store.rdb.LzfEncoder;
import org.jspecify.annotations.Nullable;

/**
 * The compressed encoding of a list's node. It keeps the listpack's header, so that the node's size
 * and element count are read as from any other. The marker is a byte that starts no element.
 *
 * <pre>
 * bytes of the listpack (4) | element count (2) | marker (1) | bytes of LZF (4) | the listpack as LZF
 * </pre>
 */
final class NodeCompressor {
    /** A longer node is one element. It is left as it is, so that snapshots can slice it. */
    static final int MAX_NODE_BYTES = 256 * 1024;

    /** LZF saves nothing on fewer. */
    private static final int MIN_NODE_BYTES = 48;

    private static final byte MARKER = (byte) 0xf5;
    private static final int LZF_LENGTH = Listpacks.FIRST + 1;
    private static final int LZF = LZF_LENGTH + Integer.BYTES;

    private final Memory memory;
    private final Listpacks listpacks;
    private final BytesView result = new BytesView();
    private final BytesBuilder plain = new BytesBuilder();
    private final BytesBuilder compressed = new BytesBuilder();
    private @Nullable LzfEncoder encoder;

    NodeCompressor(Memory memory) {
        this.memory = memory;
        listpacks = new Listpacks(memory);
    }

    boolean isCompressed(long node) {
        return memory.getByte(node + Listpacks.FIRST) == MARKER;
    }

    /**
     * Returns the compressed node, valid until the next call, or null if it would not be smaller.
     */
    @Nullable Bytes tryCompress(long listpack) {
        int length = listpacks.bytes(listpack);
        if (length < MIN_NODE_BYTES || length > MAX_NODE_BYTES) {
            return null;
        }
        if (encoder == null) {
            encoder = new LzfEncoder();
        }
        byte[] input = memory.read(listpack, length, plain).array();
        compressed.clear().extend(LZF + LzfEncoder.getMaxOutputBytes(length));
        byte[] output = compressed.array();
        int end = encoder.compress(input, 0, length, output, LZF);
        System.arraycopy(input, 0, output, 0, Listpacks.FIRST);
        output[Listpacks.FIRST] = MARKER;
        LittleEndian.put(output, LZF_LENGTH, Integer.BYTES, end - LZF);
        return Allocator.roundUp(end) < Allocator.roundUp(length)
                ? result.wrap(output, 0, end)
                : null;
    }

    /** Returns the listpack of a compressed {@code node}, valid until the next call. */
    Bytes decompress(long node) {
        int length = listpacks.bytes(node);
        int lzfLength = memory.getInt(node + LZF_LENGTH);
        compressed.clear().extend(lzfLength + LzfDecoder.SLACK_BYTES);
        plain.clear().extend(length + LzfDecoder.SLACK_BYTES);
        memory.read(node + LZF, compressed.array(), 0, lzfLength);
        LzfDecoder.decode(compressed.array(), plain.array(), length);
        return result.wrap(plain.array(), 0, length);
    }

    /** Points {@code window} at the LZF data of a compressed {@code node}. */
    ByteSource getLzf(long node, OffHeapBytes window) {
        return window.wrap(node + LZF, memory.getInt(node + LZF_LENGTH));
    }
}
