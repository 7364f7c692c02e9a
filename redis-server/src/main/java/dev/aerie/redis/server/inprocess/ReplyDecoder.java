package dev.aerie.redis.server.inprocess;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.protocol.ReplyReader;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.ProtocolException;
import java.util.function.Consumer;

/**
 * Turns a stream of RESP2 bytes into replies. An incomplete reply is parsed again only when the
 * buffer has doubled, so the time is linear in its size.
 */
final class ReplyDecoder {
    private final Consumer<Result> replyHandler;
    private final BytesBuilder buffer = new BytesBuilder();
    private int incompleteBytes;

    ReplyDecoder(Consumer<Result> replyHandler) {
        this.replyHandler = replyHandler;
    }

    void append(MemorySegment source, long offset, int length) {
        int position = buffer.extend(length);
        MemorySegment.copy(source, ValueLayout.JAVA_BYTE, offset, buffer.array(), position, length);
        if (buffer.length() >= 2L * incompleteBytes) {
            decodeBuffered();
        }
    }

    /** Passes each complete reply in the buffer to the handler. */
    void decodeBuffered() {
        if (buffer.length() == incompleteBytes) {
            return;
        }
        Bytes input = buffer.copy(); // the replies are views of it
        var reader = new ReplyReader(input, Integer.MAX_VALUE);
        try {
            for (Result reply; (reply = reader.readReply()) != null; ) {
                replyHandler.accept(reply);
            }
        } catch (ProtocolException e) {
            throw new IllegalStateException(
                    "An in-process client got a reply that is not RESP2", e);
        }
        if (reader.getPosition() > 0) {
            buffer.clear().append(input.slice(reader.getPosition(), input.length()));
        }
        incompleteBytes = buffer.length();
    }
}
