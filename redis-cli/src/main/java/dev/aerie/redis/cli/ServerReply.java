package dev.aerie.redis.cli;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A RESP2 or RESP3 reply. A scalar has only {@code content}, and an aggregate only {@code items}; a
 * map's are its keys and values in turn.
 */
public record ServerReply(Kind kind, Bytes content, List<ServerReply> items) {
    public enum Kind {
        STATUS,
        ERROR,
        INTEGER,
        DOUBLE,
        BIG_NUMBER,
        BOOLEAN,
        NULL,
        STRING,
        VERBATIM,
        ARRAY,
        SET,
        MAP,
        PUSH
    }

    static final ServerReply NULL = new ServerReply(Kind.NULL, Bytes.EMPTY, List.of());

    boolean isError() {
        return kind == Kind.ERROR;
    }

    String getText() {
        return content.toString();
    }

    /** Returns the pairs of a map, or of the array that stands for one in RESP2. */
    Map<String, ServerReply> toMap() {
        Map<String, ServerReply> pairs = new LinkedHashMap<>();
        for (int i = 0; i + 1 < items.size(); i += 2) {
            pairs.put(items.get(i).getText(), items.get(i + 1));
        }
        return pairs;
    }
}
