package dev.aerie.redis.store;

import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.KeyHandleStack;
import dev.aerie.redis.store.keyspace.KeyTable;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.spi.Dataset;
import dev.aerie.redis.store.spi.KeyspaceListener;
import dev.aerie.redis.store.spi.MemberExpiry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The databases that a load fills. Their changes notify no listener, and until they are published
 * their keys are not read, expired or evicted.
 */
public final class StagingDatabases {
    private static final class NoOpListener implements KeyspaceListener {
        @Override
        public void onKeyChanged(int database, Bytes key, Type<?> type, long changes) {}

        @Override
        public void onMetadataChanged(int database, Bytes key) {}

        @Override
        public void onKeyEvent(int database, Bytes key, KeyEvent event) {}

        @Override
        public void onDefaultEvent(int database, Bytes key) {}

        @Override
        public void onKeyRemoved(int database, Bytes key, RemovalCause cause) {}

        @Override
        public void onMembersExpired(
                int database,
                Bytes key,
                List<Bytes> members,
                MemberExpiry expiry,
                boolean keyRemoved) {}
    }

    private final Store store;
    private final StoreContext context;
    private final KeyHandleStack handles;
    private final boolean clusterMode;
    private final Map<Integer, Database> databases = new HashMap<>();
    private final Dataset dataset = new Dataset();
    private boolean isPublished;

    StagingDatabases(Store store, StoreContext context, ValueTypes types, boolean clusterMode) {
        this.store = store;
        this.context = context;
        this.handles = new KeyHandleStack(context, new NoOpListener(), types.all(), dataset);
        this.clusterMode = clusterMode;
    }

    public Database database(int index) {
        return databases.computeIfAbsent(
                index,
                _ ->
                        new Database(
                                store,
                                context,
                                handles,
                                index,
                                new KeyTable(context, clusterMode)));
    }

    /** Null if the load has not used the database. */
    public @Nullable Database getIfUsed(int index) {
        return databases.get(index);
    }

    /** Replaces all of the store's data with these. */
    public void publish() {
        for (int index = 0; index < store.databaseCount(); index++) {
            Database filled = databases.remove(index);
            store.discardKeys(index, filled == null ? null : filled.table());
        }
        Dataset replaced = context.dataset();
        context.setDataset(dataset);
        isPublished = true;
        context.runCallback(replaced::discard);
    }

    /** Discards the data that has not been published. */
    public void discard() {
        databases.values().forEach(database -> database.table().discard());
        databases.clear();
        if (!isPublished) {
            context.runCallback(dataset::discard);
        }
    }
}
