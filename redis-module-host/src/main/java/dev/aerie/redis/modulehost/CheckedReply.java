package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Validates that a module's handler writes exactly one complete reply. Anything else would
 * desynchronize the client's protocol stream.
 */
final class CheckedReply implements Reply {
    /** The saved counts of the level that encloses an aggregate of deferred size. */
    private record Level(long valueCount, long pendingElementCount, @Nullable Level outer) {}

    private final CallScope scope;
    private final Reply reply;

    /** The number of values started at this level, excluding the elements of aggregates. */
    private long valueCount;

    /** The number of elements that aggregate headers have declared and that are still unwritten. */
    private long pendingElementCount;

    private @Nullable Level outer;

    CheckedReply(CallScope scope, Reply reply) {
        this.scope = scope;
        this.reply = reply;
    }

    /**
     * Throws unless the handler has written exactly {@code expectedReplyCount} complete replies.
     */
    void checkComplete(int expectedReplyCount) {
        if (outer != null) {
            throw new IllegalStateException("Reply.begin() has no matching end call");
        }
        checkValueCount(expectedReplyCount);
    }

    private void checkValueCount(long expectedCount) {
        if (pendingElementCount > 0) {
            throw new IllegalStateException(
                    "Incomplete reply: " + pendingElementCount + " aggregate elements are missing");
        }
        if (valueCount != expectedCount) {
            throw new IllegalStateException(
                    "Expected " + expectedCount + " reply values, got " + valueCount);
        }
    }

    private Reply beginValue(long elementCount) {
        scope.checkValid();
        if (elementCount < 0 || elementCount > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("Invalid aggregate size: " + elementCount);
        }
        if (pendingElementCount > 0) {
            pendingElementCount--;
        } else {
            valueCount++;
        }
        pendingElementCount += elementCount;
        return reply;
    }

    private Reply endAggregate(long elementCount) {
        scope.checkValid();
        Level level = outer;
        if (level == null) {
            throw new IllegalStateException("An end call has no matching Reply.begin()");
        }
        checkValueCount(elementCount);
        valueCount = level.valueCount;
        pendingElementCount = level.pendingElementCount;
        outer = level.outer;
        return reply;
    }

    /** A line break would terminate the RESP3 number, and inject further replies. */
    private static Bytes copySingleLine(ByteSource digits) {
        Bytes copy = Bytes.copyOf(digits);
        if (copy.indexOf('\r', 0) >= 0 || copy.indexOf('\n', 0) >= 0) {
            throw new IllegalArgumentException("The digits of a number must not contain CR or LF");
        }
        return copy;
    }

    @Override
    public boolean isResp3() {
        scope.checkValid();
        return reply.isResp3();
    }

    @Override
    public void ok() {
        beginValue(0).ok();
    }

    @Override
    public void status(String text) {
        beginValue(0).status(text);
    }

    @Override
    public void error(String text) {
        beginValue(0).error(text);
    }

    @Override
    public void integer(long number) {
        beginValue(0).integer(number);
    }

    @Override
    public void bool(boolean value) {
        beginValue(0).bool(value);
    }

    @Override
    public void number(double number) {
        beginValue(0).number(number);
    }

    @Override
    public void number(ByteSource digits) {
        beginValue(0).number(copySingleLine(digits));
    }

    @Override
    public void bigNumber(ByteSource digits) {
        beginValue(0).bigNumber(copySingleLine(digits));
    }

    @Override
    public void bulk(ByteSource bytes) {
        beginValue(0).bulk(GuardedSlice.unwrap(bytes));
    }

    @Override
    public void bulk(String text) {
        beginValue(0).bulk(text);
    }

    @Override
    public void bulk(long number) {
        beginValue(0).bulk(number);
    }

    @Override
    public void verbatim(String format, ByteSource text) {
        beginValue(0).verbatim(format, text);
    }

    @Override
    public void nullValue() {
        beginValue(0).nullValue();
    }

    @Override
    public void nullArray() {
        beginValue(0).nullArray();
    }

    @Override
    public void array(long size) {
        beginValue(size).array(size);
    }

    @Override
    public void set(long size) {
        beginValue(size).set(size);
    }

    @Override
    public void map(long pairs) {
        beginValue(2 * pairs).map(pairs);
    }

    @Override
    public void begin() {
        beginValue(0).begin();
        outer = new Level(valueCount, pendingElementCount, outer);
        valueCount = 0;
        pendingElementCount = 0;
    }

    @Override
    public void endArray(long size) {
        endAggregate(size).endArray(size);
    }

    @Override
    public void endSet(long size) {
        endAggregate(size).endSet(size);
    }

    @Override
    public void endMap(long pairs) {
        endAggregate(2 * pairs).endMap(pairs);
    }
}
