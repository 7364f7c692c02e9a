package dev.aerie.redis.persistence;

import dev.aerie.redis.core.shutdown.Shutdown;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.aof.LogShutdown;
import dev.aerie.redis.persistence.save.RdbSaver;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** The shutdown step that saves the RDB file and syncs the write logs. */
final class FinalSave implements Shutdown.Step {
    private final BooleanSupplier isDatasetComplete;
    private final LogShutdown logs;
    private final RdbSaver saver;
    private final Shutdown shutdown;
    private final Log log;

    FinalSave(
            BooleanSupplier isDatasetComplete,
            LogShutdown logs,
            RdbSaver saver,
            Shutdown shutdown,
            Log log) {
        this.isDatasetComplete = isDatasetComplete;
        this.logs = logs;
        this.saver = saver;
        this.shutdown = shutdown;
        this.log = log;
    }

    @Override
    public boolean run(Set<Shutdown.Option> options) {
        if (!isDatasetComplete.getAsBoolean()) {
            return true;
        }
        boolean forced = options.contains(Shutdown.Option.FORCE);
        boolean discardsWrites = options.contains(Shutdown.Option.NOSAVE);
        if (!logs.prepareShutdown(forced, saver.hasChanges())) {
            return false;
        }
        saver.cancelSave();
        boolean saved = false;
        if (options.contains(Shutdown.Option.SAVE) || (saver.hasSavePoints() && !discardsWrites)) {
            log.notice("Saving the final RDB snapshot before exiting.");
            saved = saver.save();
            if (!saved && !forced) {
                log.warning("Error trying to save the DB, can't exit.");
                logs.cancelShutdown();
                return false;
            }
        }
        // NOSAVE is the only way to stop a script that has written, so in that case it does not ask
        // to discard the earlier writes.

        logs.shutDown(saved, discardsWrites && !shutdown.isAbandoningCommand());
        return true;
    }
}
