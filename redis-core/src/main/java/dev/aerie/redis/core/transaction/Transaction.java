package dev.aerie.redis.core.transaction;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.client.Invocation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The calls that one client has queued. A short transaction fits into a reused buffer, so it
 * allocates nothing.
 */
final class Transaction {
    private static final int BUFFER_BYTES = 1024;
    private static final int MAX_REUSED_CALLS = 16;
    private static final int MAX_REUSED_ARGUMENTS = 16;

    /** What a queued call takes on the heap beside its arguments. */
    private static final int CALL_BYTES = 88;

    /** What an argument takes on the heap beside its bytes. */
    private static final int ARGUMENT_BYTES = 36;

    private final List<Invocation> queued = new ArrayList<>();
    private final @Nullable Invocation[] reused = new Invocation[MAX_REUSED_CALLS];
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int bufferOffset;
    private long bytes;

    /** Whether a call was rejected while queueing, so that EXEC fails with EXECABORT. */
    boolean aborted;

    /** Queues a copy of the call, and returns the memory that this takes. */
    long add(Invocation call) {
        long length = call.argumentBytes();
        int index = queued.size();
        if (index < MAX_REUSED_CALLS
                && call.count() <= MAX_REUSED_ARGUMENTS
                && length <= BUFFER_BYTES - bufferOffset) {
            Invocation copy = call.detachInto(reused[index], buffer, bufferOffset);
            reused[index] = copy;
            bufferOffset += (int) length;
            queued.add(copy);
        } else {
            queued.add(call.detach());
        }
        long callBytes = CALL_BYTES + length + (long) ARGUMENT_BYTES * call.count();
        bytes += callBytes;
        return callBytes;
    }

    int size() {
        return queued.size();
    }

    Invocation get(int index) {
        return queued.get(index);
    }

    long bytes() {
        return bytes;
    }

    boolean anyCallHasFlag(Flag flag) {
        return queued.stream().anyMatch(call -> call.has(flag));
    }

    boolean allCallsHaveFlag(Flag flag) {
        return queued.stream().allMatch(call -> call.has(flag));
    }

    /** Whether it has stayed small enough to be worth keeping. */
    boolean isReusable() {
        return queued.size() <= MAX_REUSED_CALLS;
    }

    void clear() {
        queued.clear();
        bufferOffset = 0;
        bytes = 0;
        aborted = false;
    }
}
