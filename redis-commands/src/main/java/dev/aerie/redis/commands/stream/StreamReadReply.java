package dev.aerie.redis.commands.stream;

import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.StreamCursor;
import dev.aerie.redis.api.value.StreamId;

/**
 * Writes the reply of XREAD or XREADGROUP within the limits of COUNT, MAXCOUNT and MAXSIZE. MAXSIZE
 * counts RESP bytes, also for a script. One instance is reused across calls.
 */
final class StreamReadReply {
    /** The type byte and the line break around a number. */
    private static final int HEADER_OVERHEAD_BYTES = 3;

    private static final int LINE_BREAK_BYTES = 2;

    private final StreamFormatter formatter;
    private final StreamReadOptions options;
    private final byte[] digits = new byte[Longs.MAX_BYTES];
    private int streamCount;
    private long streamEntryCount;
    private long totalEntryCount;
    private long bytes;

    StreamReadReply(StreamFormatter formatter, StreamReadOptions options) {
        this.formatter = formatter;
        this.options = options;
    }

    void clear() {
        streamCount = 0;
        totalEntryCount = 0;
        bytes = 0;
    }

    /** Whether MAXCOUNT or MAXSIZE ends the reply. The first entry is exempt from MAXSIZE. */
    boolean isFull() {
        return totalEntryCount >= options.maxCount
                || (totalEntryCount > 0 && bytes >= options.maxBytes);
    }

    /** Whether the current stream may get another entry. */
    boolean acceptsEntry() {
        return streamEntryCount < options.count && !isFull();
    }

    void beginStream(Bytes key, Reply reply) {
        if (streamCount++ == 0) {
            reply.begin();
        }
        if (!reply.isResp3()) {
            writeArrayHeader(2, reply);
        }
        writeBulk(key, reply);
        reply.begin();
        streamEntryCount = 0;
    }

    /** Returns the number of entries since {@link #beginStream}. */
    long endStream(Reply reply) {
        reply.endArray(streamEntryCount);
        countHeader(streamEntryCount);
        return streamEntryCount;
    }

    void writeEntry(StreamCursor entry, Reply reply) {
        beginEntry(2, entry.id(), reply);
        writeFields(entry, reply);
    }

    /** Writes an entry in the format of CLAIM. */
    void writeEntry(StreamCursor entry, long idleMillis, long deliveryCount, Reply reply) {
        beginEntry(4, entry.id(), reply);
        writeFields(entry, reply);
        reply.integer(idleMillis);
        countHeader(idleMillis);
        reply.integer(deliveryCount);
        countHeader(deliveryCount);
    }

    void writeDeletedEntry(StreamId id, Reply reply) {
        beginEntry(2, id, reply);
        reply.nullArray();
        if (reply.isResp3()) {
            bytes += HEADER_OVERHEAD_BYTES;
        } else {
            countHeader(-1);
        }
    }

    /** Completes the reply, or returns false if it has no stream and nothing has been written. */
    boolean finish(Reply reply) {
        if (streamCount > 0 && reply.isResp3()) {
            reply.endMap(streamCount);
        } else if (streamCount > 0) {
            reply.endArray(streamCount);
        }
        return streamCount > 0;
    }

    private void beginEntry(int elementCount, StreamId id, Reply reply) {
        streamEntryCount++;
        totalEntryCount++;
        writeArrayHeader(elementCount, reply);
        writeBulk(formatter.formatId(id), reply);
    }

    private void writeFields(StreamCursor entry, Reply reply) {
        int stringCount = 2 * entry.fieldCount();
        writeArrayHeader(stringCount, reply);
        for (int i = 0; i < stringCount; i++) {
            writeBulk(entry.nextText(), reply);
        }
    }

    private void writeArrayHeader(int size, Reply reply) {
        reply.array(size);
        countHeader(size);
    }

    private void writeBulk(ByteSource text, Reply reply) {
        reply.bulk(text);
        if (options.maxBytes != StreamReadOptions.UNLIMITED) {
            countHeader(text.length());
            bytes += (long) text.length() + LINE_BREAK_BYTES;
        }
    }

    private void countHeader(long number) {
        if (options.maxBytes != StreamReadOptions.UNLIMITED) {
            bytes += (long) HEADER_OVERHEAD_BYTES + Longs.format(number, digits, 0);
        }
    }
}
