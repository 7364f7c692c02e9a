package dev.aerie.redis.commands.stream;

import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.value.StreamCursor;
import dev.aerie.redis.api.value.StreamId;

/** Formats stream IDs and entries for replies. */
final class StreamFormatter {
    private static final int MAX_ID_BYTES = 2 * Longs.MAX_BYTES + 1;

    private final byte[] digits = new byte[MAX_ID_BYTES];
    private final BytesView idText = new BytesView();

    // Consecutive IDs often share their millis, so the formatted prefix is cached.
    private long formattedMillis;
    private int sequenceStart;

    StreamFormatter() {
        formatMillis(0);
    }

    /** Returns {@code id} as text, valid until the next call. */
    Bytes formatId(StreamId id) {
        if (id.millis() != formattedMillis) {
            formatMillis(id.millis());
        }
        return idText.wrap(digits, 0, formatUnsigned(id.sequence(), sequenceStart));
    }

    void replyId(StreamId id, Reply reply) {
        reply.bulk(formatId(id));
    }

    /** Replies with the cursor's current entry. */
    void replyEntry(StreamCursor cursor, Reply reply) {
        reply.array(2);
        replyId(cursor.id(), reply);
        int stringCount = 2 * cursor.fieldCount();
        reply.array(stringCount);
        for (int i = 0; i < stringCount; i++) {
            reply.bulk(cursor.nextText());
        }
    }

    /** Replies with an array of the cursor's next entries, up to a limit. */
    void replyEntries(StreamCursor cursor, long limit, Reply reply) {
        reply.begin();
        long count = 0;
        for (; count < limit && cursor.next(); count++) {
            replyEntry(cursor, reply);
        }
        reply.endArray(count);
    }

    private void formatMillis(long millis) {
        int dash = formatUnsigned(millis, 0);
        digits[dash] = '-';
        sequenceStart = dash + 1;
        formattedMillis = millis;
    }

    private int formatUnsigned(long number, int offset) {
        if (number >= 0) {
            return Longs.format(number, digits, offset);
        }
        int last = Longs.format(Long.divideUnsigned(number, 10), digits, offset);
        return Longs.format(Long.remainderUnsigned(number, 10), digits, last);
    }
}
