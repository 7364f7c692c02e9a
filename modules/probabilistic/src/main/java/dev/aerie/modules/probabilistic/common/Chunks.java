package dev.aerie.modules.probabilistic.common;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.AofOutput;
import dev.aerie.redis.api.type.AofRewriter;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MutableBlocks;

/**
 * The data chunks of SCANDUMP and LOADCHUNK. A chunk is a range of one sub-filter's array, and its
 * iterator is {@link #HEADER_ITERATOR} plus the position of its end in the concatenated arrays.
 */
public final class Chunks {
    /** The iterator of the first chunk, which describes the filter. */
    public static final long HEADER_ITERATOR = 1;

    private static final int MAX_CHUNK_BYTES = 16 << 20;

    /** The result of {@link #load}. */
    public enum LoadResult {
        LOADED,
        INVALID_POSITION,
        TOO_LONG
    }

    private Chunks() {}

    /**
     * Replies with the iterator and data that follow {@code iterator}, or returns false at the end.
     */
    public static boolean replyWithNext(
            SubFilterChain chain, Blocks blocks, long iterator, Reply reply) {
        long position = chain.seek(blocks, iterator - HEADER_ITERATOR);
        if (position < 0) {
            return false;
        }
        int length = (int) Math.min(chain.getArray().length() - position, MAX_CHUNK_BYTES);
        reply.integer(iterator + length);
        reply.bulk(chain.getArray().slice(blocks, position, length));
        return true;
    }

    public static LoadResult load(
            SubFilterChain chain, MutableBlocks blocks, long iterator, Bytes chunk) {
        long position =
                iterator <= 0
                        ? -1
                        : chain.seek(blocks, iterator - HEADER_ITERATOR - chunk.length());
        if (position < 0) {
            return LoadResult.INVALID_POSITION;
        }
        if (chunk.length() > chain.getArray().length() - position) {
            return LoadResult.TOO_LONG;
        }
        chain.getArray().write(blocks, position, chunk);
        return LoadResult.LOADED;
    }

    /**
     * Propagates a new filter as its header chunk, so that a replay does not depend on the settings
     * from which the command has taken defaults.
     */
    public static void propagateHeader(Call call, String commandName, Bytes header) {
        call.propagate(commandName).add(call.arg(1)).add(HEADER_ITERATOR).add(header);
    }

    /** Starts to write {@code commandName} for {@code header} and for each written page. */
    public static AofRewriter createRewriter(
            SubFilterChain chain, Blocks blocks, String commandName, Bytes header) {
        chain.moveToFirst(blocks);
        return new AofRewriter() {
            private static final int MAX_PAGES_PER_SLICE = 4096;

            private long iterator = HEADER_ITERATOR;
            private long position;

            @Override
            public boolean rewriteSlice(AofOutput out) {
                if (iterator == HEADER_ITERATOR) {
                    out.writeCommand(commandName, iterator, header);
                }
                PagedArray array = chain.getArray();
                int pageCount = 0;
                do {
                    int length = array.getBytesToPageEnd(position);
                    iterator += length;
                    if (!array.isUnwritten(blocks, position)) {
                        out.writeCommand(
                                commandName, iterator, array.slice(blocks, position, length));
                    }
                    position = (position + length) % array.length();
                    if (position == 0 && !chain.moveToNext(blocks)) {
                        return true;
                    }
                } while (!out.isFull() && ++pageCount < MAX_PAGES_PER_SLICE);
                return false;
            }
        };
    }
}
