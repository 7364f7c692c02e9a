package dev.aerie.redis.persistence.load;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.core.keyspace.KeyChanges;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.snapshot.FunctionLibraries;
import dev.aerie.redis.store.Store;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts loads of RDB data, and holds the collaborators that each {@link RdbLoad} uses. */
public final class RdbLoader {
    final Store store;
    final KeyChanges keyChanges;
    final FunctionLibraries libraries;
    final LoadingState loading;
    final RdbVersionCheck versionCheck;
    final Supplier<InlineCommandRunner> commandRunners;
    final Clock clock;
    final Log log;

    public RdbLoader(
            Store store,
            KeyChanges keyChanges,
            FunctionLibraries libraries,
            LoadingState loading,
            RdbVersionCheck versionCheck,
            Supplier<InlineCommandRunner> commandRunners,
            Clock clock,
            Log log) {
        this.store = store;
        this.keyChanges = keyChanges;
        this.libraries = libraries;
        this.loading = loading;
        this.versionCheck = versionCheck;
        this.commandRunners = commandRunners;
        this.clock = clock;
        this.log = log;
    }

    /**
     * Starts to load an RDB from any source. Without a listener, expired keys are loaded too, as a
     * replica or a journal needs them.
     */
    public RdbLoad startLoad(
            RdbLoad.Mode mode, RdbLoad.@Nullable ExpiredKeyListener expiredKeyListener) {
        return new RdbLoad(this, mode, expiredKeyListener);
    }
}
