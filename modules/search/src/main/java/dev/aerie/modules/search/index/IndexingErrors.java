package dev.aerie.modules.search.index;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;

/** The keys that an index, or one of its fields, has rejected. */
public final class IndexingErrors {
    private static final Bytes NONE = Bytes.of("N/A");
    private static final int MAX_KEY_BYTES = 1_024;

    private long count;
    private Bytes lastMessage = NONE;
    private Bytes lastKey = NONE;

    public long getCount() {
        return count;
    }

    public Bytes getLastMessage() {
        return lastMessage;
    }

    public Bytes getLastKey() {
        return lastKey;
    }

    void add(Bytes key, CommandException error) {
        count++;
        lastMessage = Bytes.ofLatin1(error.reply());
        lastKey = key.slice(0, Math.min(key.length(), MAX_KEY_BYTES)).copy();
    }
}
