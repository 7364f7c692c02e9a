package dev.aerie.redis.replication.primary;

import dev.aerie.redis.store.rdb.RdbFlavour;

/** The options that a client has set with REPLCONF, before SYNC or PSYNC. */
final class ReplconfOptions {
    String host = "";
    int port;

    /**
     * {@code capa eof}: the snapshot may end with an EOF mark instead of starting with its length.
     */
    boolean supportsEofMark;

    /** {@code capa psync2}: the reply +CONTINUE may carry a new replication id. */
    boolean supportsPsync2;

    /** Only Valkey sends {@code version}, and Aerie in order to receive Valkey's newer types. */
    boolean sentVersion;

    boolean isAerie;
    boolean includesStream = true;
    boolean includesKeys = true;
    boolean includesFunctions = true;

    RdbFlavour getFlavour() {
        return sentVersion && !isAerie ? RdbFlavour.VALKEY : RdbFlavour.REDIS;
    }

    /** Whether one snapshot can serve both. */
    boolean canShareSnapshotWith(ReplconfOptions other) {
        return getFlavour() == other.getFlavour()
                && includesKeys == other.includesKeys
                && includesFunctions == other.includesFunctions;
    }
}
