package dev.aerie.redis.persistence;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.persistence.aof.WriteLogs;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.RdbOutput;

/**
 * The expired keys that were skipped at start-up. The RDB file still has them, so a crash journal
 * on that file must begin by deleting them.
 */
final class ExpiredKeyLog {
    private final WriteLogs logs;
    private final Propagation propagation;

    /** The database and name of each key. */
    private RdbOutput expiredKeys = new RdbOutput(0);

    ExpiredKeyLog(WriteLogs logs, Propagation propagation) {
        this.logs = logs;
        this.propagation = propagation;
    }

    void addKey(int database, Bytes key) {

        if (logs.isJournalConfigured()) {
            expiredKeys.putLength(database);
            expiredKeys.putString(key);
        }
    }

    /** Logs a DEL for each key, once logging has started. */
    void propagateDeletions() {
        var in = new RdbInput(Bytes.of(expiredKeys.array()).slice(0, expiredKeys.size()));
        var key = new RdbInput.StringHolder();
        while (in.available() > 0) {
            propagation.write((int) in.readLength(), "DEL").add(in.readString(key));
        }
        expiredKeys = new RdbOutput(0);
    }
}
