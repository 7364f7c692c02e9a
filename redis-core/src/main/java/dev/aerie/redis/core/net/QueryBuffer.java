package dev.aerie.redis.core.net;

import dev.aerie.ae.net.Transport;
import dev.aerie.ae.net.buffer.ChunkPool;
import dev.aerie.ae.net.buffer.ReceiveBuffer;
import dev.aerie.redis.protocol.ArgumentSink;
import dev.aerie.redis.protocol.RequestParser;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A client's query buffer: the received bytes that have not been executed, and the parse position.
 * Batched requests point into it, so its bytes must not move while there are any.
 */
public final class QueryBuffer extends ReceiveBuffer {
    /** A buffer above this size is too large for the pool to reuse. */
    public static final int LARGE_BYTES = 4 << 20;

    /** Growth up to this size is never denied. */
    private static final int UNCHARGED_BYTES = 256 << 10;

    /** Decides whether the buffer may grow. */
    @FunctionalInterface
    public interface GrowthLimit {
        /**
         * {@code retainedBytes} is how much larger the buffer will be when the request is whole.
         */
        boolean tryReserve(long capacity, long retainedBytes);
    }

    private final RequestParser parser = new RequestParser();
    private final GrowthLimit growthLimit;
    private @Nullable RequestSkipper skipper;
    private @Nullable IoThreadTransport parsedAhead;
    private int parsed;

    public QueryBuffer(ChunkPool pool, GrowthLimit growthLimit) {
        super(pool);
        this.growthLimit = growthLimit;
    }

    public RequestParser parser() {
        return parser;
    }

    /** Reads once, and returns what the transport does. */
    public int fill(Transport transport) {
        boolean wasEmpty = end() == 0;
        int count = fill(transport, parser.getKnownBytes());
        parsedAhead = wasEmpty && transport instanceof IoThreadTransport threaded ? threaded : null;
        return count;
    }

    /** Parses the next request without consuming it. See {@link RequestParser#parse}. */
    public int parseNext(ArgumentSink sink) {
        int next =
                parsedAhead != null && parser.isTrusted()
                        ? parsedAhead.parseNext(chunk().array(), sink)
                        : RequestParser.INCOMPLETE;
        if (next < 0) {
            parsedAhead = null;
            next = parser.parse(chunk().array(), parsed, end(), sink);
        }
        if (next >= 0) {
            parsed = next;
        }
        return next;
    }

    /** Forgets whatever was parsed ahead. */
    public void rewind() {
        parsed = start();
        parser.reset();
        parsedAhead = null;
    }

    /** Starts to discard the request at the start of the buffer, which need not be whole. */
    public void beginSkip() {
        skipper = new RequestSkipper();
    }

    public boolean isSkipping() {
        return skipper != null;
    }

    /** Discards what has arrived of the skipped request, and returns false if it is malformed. */
    public boolean continueSkip() {
        RequestSkipper request = Objects.requireNonNull(skipper);
        int position = request.skip(chunk().array(), start(), end());
        if (position == RequestParser.MALFORMED) {
            return false;
        }
        consume(position);
        rewind();
        releaseIfLargeAndEmpty();
        skipper = request.isComplete() ? null : request;
        return true;
    }

    /** Shrinks a buffer that an earlier request has left far larger than the present one needs. */
    public void shrinkIfOversized() {
        if (parser.getKnownBytes() < capacity() / 4) {
            shrink(); // this one only forgets the earlier request
            shrink();
        }
    }

    public void releaseIfLargeAndEmpty() {
        if (size() == 0 && capacity() > LARGE_BYTES) {
            release();
            rewind();
        }
    }

    @Override
    protected void beforeGrowth(int capacity) {
        if (capacity > UNCHARGED_BYTES
                && !growthLimit.tryReserve(
                        capacity, Math.max(capacity, parser.getKnownBytes()) - capacity())) {
            throw new OutOfMemoryError("No memory for a query buffer of " + capacity + " bytes");
        }
    }

    @Override
    protected void onMoved(int distance) {
        parsed -= distance;
        parsedAhead = null;
    }
}
