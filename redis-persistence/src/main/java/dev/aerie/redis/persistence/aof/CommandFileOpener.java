package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.processor.CommandReplayer;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.runtime.ReplayState;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.load.ReplayErrorPolicy;
import dev.aerie.redis.store.Store;
import java.io.IOException;

/** Opens log files for replay, and holds the collaborators of each {@link CommandFileReplayer}. */
final class CommandFileOpener {
    final CommandReplayer.Factory replayers;
    final ReplayState replayState;
    final Propagation propagation;
    final ReplayErrorPolicy errorPolicy;
    final Store store;
    final Disk disk;
    final Log log;

    /** A timestamp annotation above this Unix time, in seconds, counts as a format error. */
    long maxTimestamp = Long.MAX_VALUE;

    CommandFileOpener(
            CommandReplayer.Factory replayers,
            ReplayState replayState,
            Propagation propagation,
            ReplayErrorPolicy errorPolicy,
            Store store,
            Disk disk,
            Log log) {
        this.replayers = replayers;
        this.replayState = replayState;
        this.propagation = propagation;
        this.errorPolicy = errorPolicy;
        this.store = store;
        this.disk = disk;
        this.log = log;
    }

    /** Opens {@code source}, whose commands start at {@code offset}. */
    CommandFileReplayer openFile(AofLoadJob.Source source, long offset) throws IOException {
        return new CommandFileReplayer(this, source, offset);
    }
}
