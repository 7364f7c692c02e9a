package dev.aerie.redis.replication;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.propagation.CommandBuffer;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.core.runtime.Startup;
import dev.aerie.redis.persistence.StartupRecovery;
import dev.aerie.redis.replication.history.RdbReplicationInfo;
import dev.aerie.redis.replication.history.ReplicationHistory;
import dev.aerie.redis.replication.primary.ReplicationFeed;
import dev.aerie.redis.replication.replica.PrimaryLink;
import dev.aerie.redis.store.Store;
import java.util.concurrent.CompletableFuture;

/**
 * Restores the replication id and offset from the RDB file, so that a restart needs no full sync.
 */
final class RestartResync {
    private final StartupRecovery recovery;
    private final Store store;
    private final WriteCounter writeCounter;
    private final ReplicationHistory history;
    private final ReplicationFeed feed;
    private final PrimaryLink link;

    private final CommandBuffer deletion = new CommandBuffer();
    private int selectedDatabase = -1;

    RestartResync(
            ReplicationHistory history,
            ReplicationFeed feed,
            PrimaryLink link,
            StartupRecovery recovery,
            Store store,
            WriteCounter writeCounter) {
        this.recovery = recovery;
        this.store = store;
        this.writeCounter = writeCounter;
        this.history = history;
        this.feed = feed;
        this.link = link;
    }

    void register(Startup startup) {
        recovery.onExpiredKey(this::deleteOnReplicas);
        startup.addTask(() -> {
            afterLoading();
            return CompletableFuture.completedFuture(null);
        });
    }

    /** Returns whether there is a replication history to continue. */
    private boolean restoreHistory() {
        if (!history.isRecorded()) {
            RdbReplicationInfo replicationInfo =
                    RdbReplicationInfo.readFrom(recovery.getAuxFields(), store.databaseCount());
            if (replicationInfo == null) {
                return false;
            }
            history.startNewHistory(replicationInfo.id(), replicationInfo.offset());
            link.setDatabase(replicationInfo.database());
            if (link.getAddress() == null) {
                // The stream may have continued after the save.
                history.shiftId(ReplicationHistory.generateId());
            }
        }
        return true;
    }

    private void deleteOnReplicas(int database, Bytes key) {
        if (restoreHistory()) {
            deletion.clear();
            if (database != selectedDatabase) {
                selectedDatabase = database;
                deletion.begin("SELECT").add(database);
            }
            deletion.begin("DEL").add(key);
            history.backlog().append(deletion.array(), 0, deletion.size());
        }
    }

    private void afterLoading() {
        if (writeCounter.get() > 0) {
            history.invalidate(); // the crash journal has advanced the data past the saved offset
        } else if (restoreHistory() && link.getAddress() == null) {
            feed.start();
        }
    }
}
