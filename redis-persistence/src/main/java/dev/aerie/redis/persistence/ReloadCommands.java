package dev.aerie.redis.persistence;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.command.DebugSubcommands;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.processor.ResumeQueue;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.aof.BackupManager;
import dev.aerie.redis.persistence.aof.LogRecovery;
import dev.aerie.redis.persistence.load.LoadingState;
import dev.aerie.redis.persistence.load.RdbLoad;
import dev.aerie.redis.persistence.save.RdbSaver;
import java.io.IOException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** DEBUG RELOAD and DEBUG LOADAOF. */
final class ReloadCommands {
    @FunctionalInterface
    private interface Opener {
        LoadingState.Job open() throws IOException;
    }

    private final RdbSaver saver;
    private final RdbFileLoader rdbFile;
    private final LogRecovery logRecovery;
    private final LoadingState loading;
    private final BackupManager backups;
    private final ResumeQueue resumeQueue;
    private final Log log;

    ReloadCommands(
            RdbSaver saver,
            RdbFileLoader rdbFile,
            LogRecovery logRecovery,
            LoadingState loading,
            BackupManager backups,
            ResumeQueue resumeQueue,
            Log log) {
        this.saver = saver;
        this.rdbFile = rdbFile;
        this.logRecovery = logRecovery;
        this.loading = loading;
        this.backups = backups;
        this.resumeQueue = resumeQueue;
        this.log = log;
    }

    void register(DebugSubcommands debug) {
        debug.add(
                "RELOAD [MERGE] [NOFLUSH] [NOSAVE]",
                -2,
                "Saves the RDB file and loads it again.",
                (call, _, reply) -> reload(call, reply));
        debug.add(
                "LOADAOF",
                2,
                "Loads the append-only file again.",
                (call, _, reply) -> loadAof(call, reply));
    }

    private void reload(Call call, Reply reply) {
        Set<String> options = new HashSet<>();
        for (int i = 2; i < call.count(); i++) {
            options.add(call.arg(i).toLatin1().toUpperCase(Locale.ROOT));
        }
        if (!Set.of("MERGE", "NOFLUSH", "NOSAVE").containsAll(options)) {
            throw Errors.of("DEBUG RELOAD only supports the MERGE, NOFLUSH and NOSAVE options.");
        }
        requireNotLoading();
        if (!options.contains("NOSAVE") && saver.isSaving()) {
            throw Errors.of("Background save already in progress");
        }
        backups.fail("debug reload executed");
        if (!options.contains("NOSAVE") && !saver.save()) {
            throw new CommandException("ERR");
        }
        RdbLoad.Mode mode =
                !options.contains("NOFLUSH")
                        ? RdbLoad.Mode.REPLACE
                        : options.contains("MERGE") ? RdbLoad.Mode.MERGE : RdbLoad.Mode.ADD;
        runLoad(
                call,
                reply,
                () -> rdbFile.openFile(mode, null),
                "ERR Error trying to load the RDB dump, check server logs.",
                () -> {
                    log.notice("DB reloaded by DEBUG RELOAD");
                    if (options.contains("NOSAVE")) {
                        logRecovery.onRdbFileReloaded();
                    }
                });
    }

    private void loadAof(Call call, Reply reply) {
        requireNotLoading();
        backups.fail("debug loadaof executed");
        runLoad(
                call,
                reply,
                logRecovery::reloadAppendOnlyFile,
                "ERR Error trying to load the AOF files, check server logs.",
                () -> {
                    log.notice("Append Only File loaded by DEBUG LOADAOF");
                    logRecovery.onAppendOnlyFileReloaded();
                });
    }

    private void requireNotLoading() {
        if (loading.isActive()) {
            throw new CommandException(LoadingState.LOADING_ERROR);
        }
    }

    /** Suspends the client during the load if it can block. Other clients get {@code -LOADING}. */
    private void runLoad(
            Call call, Reply reply, Opener opener, String errorMessage, Runnable onSuccess) {
        CompletableFuture<Void> outcome;
        try {
            outcome = loading.startJob(opener.open());
        } catch (IOException e) {
            log.warning(Disk.describeFailure(e));
            throw new CommandException(errorMessage);
        }
        Client client = Client.of(call);
        boolean suspendsClient = call.canBlock();
        var _ =
                outcome.whenComplete((_, failure) -> {
                    if (failure == null) {
                        onSuccess.run();
                    } else {
                        log.warning(String.valueOf(failure.getMessage()));
                    }
                    Consumer<Reply> replyWriter =
                            failure == null ? Reply::ok : out -> out.error(errorMessage);
                    if (suspendsClient) {
                        client.writeDeferredReply(replyWriter);
                        resumeQueue.resume(client);
                    } else {
                        replyWriter.accept(reply);
                    }
                });
        if (suspendsClient) {
            client.set(Client.Mode.SUSPENDED, true);
        } else {
            loading.finishLoadSynchronously();
        }
    }
}
