package dev.aerie.redis.core.pubsub;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.protocol.RespWriter;
import org.jspecify.annotations.Nullable;

/**
 * Encodes a message once for all subscribers of a topic. RESP2 and RESP3 differ only in its first
 * byte. One instance is reused for all messages.
 */
final class MessageEncoder {
    /** A longer payload is copied straight from the publisher's request to each subscriber. */
    private static final int MAX_RENDERED_PAYLOAD_BYTES = 4096;

    private static final int LINE_BREAK_BYTES = 2;

    private final BytesBuilder frame = new BytesBuilder();
    private @Nullable Bytes longPayload;

    /** The part that all messages of a topic share, which ends with its name. */
    static Bytes encodeHeader(SubscriptionType type, Bytes name) {
        var header =
                new BytesBuilder().append(type == SubscriptionType.PATTERN ? "*4\r\n" : "*3\r\n");
        appendBulk(header, Bytes.of(type.getMessageWord()));
        appendBulk(header, name);
        return header.copy();
    }

    /** The topic's name, sharing the bytes of {@code header}. */
    static Bytes sliceName(Bytes header, int nameLength) {
        int end = header.length() - LINE_BREAK_BYTES;
        return header.slice(end - nameLength, end);
    }

    /** Delivers to a topic's subscribers and counts them. Only a pattern needs the channel. */
    int send(Topic topic, @Nullable Bytes channel, Bytes payload) {
        frame.clear().append(topic.getHeader());
        if (channel != null) {
            appendBulk(frame, channel);
        }
        if (payload.length() > MAX_RENDERED_PAYLOAD_BYTES) {
            longPayload = payload;
        } else {
            longPayload = null;
            appendBulk(frame, payload);
        }
        return topic.deliver(this);
    }

    /** Returns the encoded size of the message that {@link #send} delivered last. */
    long getSentMessageBytes() {
        return longPayload == null
                ? frame.length()
                : frame.length()
                        + 1L
                        + Longs.length(longPayload.length())
                        + longPayload.length()
                        + 2 * LINE_BREAK_BYTES;
    }

    void writeTo(RespWriter subscriber) {
        frame.array()[0] = (byte) (subscriber.isResp3() ? '>' : '*');
        subscriber.raw(frame);
        if (longPayload != null) {
            subscriber.bulk(longPayload);
        }
    }

    private static void appendBulk(BytesBuilder target, Bytes bytes) {
        target.append((byte) '$').appendLong(bytes.length());
        endLine(target);
        endLine(target.append(bytes));
    }

    private static void endLine(BytesBuilder target) {
        int at = target.extend(LINE_BREAK_BYTES);
        target.array()[at] = '\r';
        target.array()[at + 1] = '\n';
    }
}
