package dev.aerie.redis.store;

import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.spi.KeyspaceListener;
import dev.aerie.redis.store.spi.MemberExpiry;
import java.util.ArrayDeque;
import java.util.List;

/**
 * Keeps the latest things that it has heard, as lines: {@code changed KEY TYPE}, {@code EVENT KEY},
 * {@code unannounced KEY}, {@code EXPIRED KEY}, {@code EVICTED KEY} and {@code fieldsExpired KEY
 * [FIELDS] KEY_REMOVED}. Outside database 0 a key reads {@code DATABASE:KEY}.
 */
public final class RecordingListener implements KeyspaceListener {
    private static final int MAX_LINES = 100_000;

    private final ArrayDeque<String> lines = new ArrayDeque<>();
    private int count;

    /** What has been heard since the last call. */
    public List<String> drainEvents() {
        List<String> taken = List.copyOf(lines);
        lines.clear();
        return taken;
    }

    /** How many things have ever been heard. */
    public int count() {
        return count;
    }

    @Override
    public void onKeyChanged(int database, Bytes key, Type<?> type, long changes) {
        record("changed", database, key, " " + type);
    }

    @Override
    public void onMetadataChanged(int database, Bytes key) {
        record("metadataChanged", database, key, "");
    }

    @Override
    public void onKeyEvent(int database, Bytes key, KeyEvent event) {
        record(event.name(), database, key, "");
    }

    @Override
    public void onDefaultEvent(int database, Bytes key) {
        record("unannounced", database, key, "");
    }

    @Override
    public void onKeyRemoved(int database, Bytes key, RemovalCause cause) {
        record(cause.name(), database, key, "");
    }

    @Override
    public void onMembersExpired(
            int database, Bytes key, List<Bytes> fields, MemberExpiry expiry, boolean keyRemoved) {
        record("fieldsExpired", database, key, " " + fields + " " + keyRemoved);
    }

    private void record(String what, int database, Bytes key, String details) {
        if (lines.size() == MAX_LINES) {
            lines.removeFirst();
        }
        lines.add(what + " " + (database == 0 ? "" : database + ":") + key + details);
        count++;
    }
}
