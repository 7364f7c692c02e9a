package dev.aerie.redis.replication.history;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The replication id and offset of a snapshot, as stored in its auxiliary fields.
 *
 * @param database the database that the stream has selected at that offset
 */
public record RdbReplicationInfo(String id, long offset, int database) {
    private static final String ID = "repl-id";
    private static final String OFFSET = "repl-offset";
    private static final String DATABASE = "repl-stream-db";

    /** Returns null unless {@code header} has all three fields, with valid values. */
    public static @Nullable RdbReplicationInfo readFrom(
            Map<String, String> header, int databaseCount) {
        String id = header.getOrDefault(ID, "");
        long offset = Longs.parse(Bytes.of(header.getOrDefault(OFFSET, "")));
        long database = Longs.parse(Bytes.of(header.getOrDefault(DATABASE, "")));
        return ReplicationHistory.isId(id)
                        && offset >= 0
                        && database >= 0
                        && database < databaseCount
                ? new RdbReplicationInfo(id, offset, (int) database)
                : null;
    }

    public void writeTo(Map<String, String> header) {
        header.put(DATABASE, Integer.toString(database));
        header.put(ID, id);
        header.put(OFFSET, Long.toString(offset));
    }
}
