package dev.aerie.redis.persistence.load;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.persistence.rdb.RdbReader;
import dev.aerie.redis.store.Database;
import dev.aerie.redis.store.StagingDatabases;
import dev.aerie.redis.store.rdb.RdbException;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One load of RDB data into staging databases. The dataset changes only in {@link #publish}, so
 * corrupt or truncated input leaves it intact.
 *
 * <p>The exception is input with {@linkplain InlineCommandRunner inline commands}, which can only
 * run on the dataset. The load publishes early at the first one and continues in place, and a later
 * failure leaves the dataset empty.
 */
public final class RdbLoad implements AutoCloseable {
    /** How the loaded keys combine with the dataset. */
    public enum Mode {
        REPLACE,
        /** Keys are added directly to the dataset. A duplicate key is an error. */
        ADD,
        /** Keys are added directly to the dataset, and overwrite existing keys. */
        MERGE
    }

    /** Is notified of each key that is skipped because it has expired. */
    @FunctionalInterface
    public interface ExpiredKeyListener {
        void onKeySkipped(int database, Bytes key);
    }

    private final RdbLoader loader;
    private final Mode mode;
    private final StagingDatabases stagingDatabases;
    private final RdbReader reader;

    /** Set from the first inline command until the load is complete. */
    private @Nullable InlineCommandRunner commandRunner;

    private boolean allowsInlineCommands = true;
    private int publishedLibraryCount;

    RdbLoad(RdbLoader loader, Mode mode, @Nullable ExpiredKeyListener expiredKeyListener) {
        this.loader = loader;
        this.mode = mode;
        stagingDatabases = loader.store.createStagingDatabases();
        long now = loader.clock.unixMillis();
        reader =
                new RdbReader(
                        loader.store,
                        new RdbReader.Destination() {
                            @Override
                            public Database getDatabase(int index) {
                                return isStaging()
                                        ? stagingDatabases.database(index)
                                        : loader.store.database(index);
                            }

                            @Override
                            public boolean shouldDropKey(
                                    int database, Bytes key, long expirationTime) {
                                if (expiredKeyListener == null || expirationTime >= now) {
                                    return false;
                                }
                                expiredKeyListener.onKeySkipped(database, key);
                                return true;
                            }

                            @Override
                            public boolean allowsOverwrite() {
                                return mode == Mode.MERGE;
                            }

                            @Override
                            public int runCommand(int database, Bytes input) {
                                return getCommandRunner().runCommand(getDatabase(database), input);
                            }
                        });
        loader.loading.setAuxFields(reader.aux());
        reader.limitVersions(loader.versionCheck::accepts);
        if (loader.log.hidesUserData()) {
            reader.hideUserData();
        }
        loader.loading.events.setLoading(this, true);
    }

    /** Returns the reader, which the caller fills and runs until it is done. */
    public RdbReader reader() {
        return reader;
    }

    /**
     * Makes the loaded data the dataset.
     *
     * @throws RdbException if a function library fails to load, in which case nothing changes
     */
    public void publish() {
        publishLoadedData();
        if (commandRunner != null) {
            closeCommandRunner();
            loader.keyChanges.afterReplacing(IntStream.range(0, loader.store.databaseCount()));
        }
        loader.loading.recordKeyCounts(reader.loadedKeys(), reader.droppedKeys());
        loader.log.notice(
                "Done loading RDB, keys loaded: "
                        + reader.loadedKeys()
                        + ", keys expired: "
                        + reader.droppedKeys()
                        + ".");
    }

    /** Makes an inline command an error, so that no failure can change the dataset. */
    public void rejectInlineCommands() {
        allowsInlineCommands = false;
    }

    private boolean isStaging() {
        return mode == Mode.REPLACE && commandRunner == null;
    }

    private InlineCommandRunner getCommandRunner() {
        if (commandRunner == null) {
            RdbException.check(
                    allowsInlineCommands,
                    "The snapshot has inline commands, which this replica has not offered to run");
            publishLoadedData();
            commandRunner = loader.commandRunners.get();
            loader.loading.setDatasetPartial(true);
        }
        return commandRunner;
    }

    private void closeCommandRunner() {
        Objects.requireNonNull(commandRunner).close();
        commandRunner = null;
        loader.loading.setDatasetPartial(false);
    }

    private void publishLoadedData() {
        List<Bytes> libraries = reader.libraries();
        try {
            if (isStaging()) {
                loader.libraries.replace(libraries);
            } else {
                loader.libraries.add(
                        libraries.subList(publishedLibraryCount, libraries.size()),
                        mode == Mode.MERGE);
            }
        } catch (RuntimeException e) {
            throw new RdbException(
                    "Failed to load the functions: "
                            + loader.log.userData(String.valueOf(e.getMessage())));
        }
        publishedLibraryCount = libraries.size();
        if (isStaging()) {
            replaceData(stagingDatabases);
        }
    }

    /** Swaps in {@code replacement}, and notifies WATCH, tracking and blocked clients. */
    private void replaceData(StagingDatabases replacement) {
        int count = loader.store.databaseCount();
        for (int index = 0; index < count; index++) {
            loader.keyChanges.beforeReplacing(index, replacement.getIfUsed(index));
        }
        replacement.publish();
        loader.keyChanges.afterReplacing(IntStream.range(0, count));
    }

    /** Discards the data of an unfinished load. */
    @Override
    public void close() {
        if (mode != Mode.REPLACE) {
            reader.deleteIncompleteKey();
        } else if (commandRunner != null) {
            loader.libraries.replace(List.of());
            replaceData(loader.store.createStagingDatabases());
        }
        if (commandRunner != null) {
            closeCommandRunner();
        }
        reader.endLoad();
        stagingDatabases.discard();
        loader.loading.events.setLoading(this, false);
    }
}
