package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.info.InfoRegistry;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.aof.AofSettings.Fsync;
import dev.aerie.redis.persistence.disk.FileLocks;
import dev.aerie.redis.persistence.save.RdbSaver;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;

/**
 * The append-only file: its directory, BGREWRITEAOF and its INFO fields. {@link WriteLogs} starts
 * and stops it.
 */
public final class AppendOnlyFile {
    private final Log log;
    private final Clock clock;
    private final Disk disk;
    private final FileLocks locks;
    private final RdbSaver saver;
    private final AofSettings settings;
    private final LogAppender appender;
    private final AofWriter writer;
    private final BackupManager backups;
    private volatile AofDirectory files;

    /** True while the files are the base of the crash journal, which a rewrite would destroy. */
    private boolean journalBase;

    AppendOnlyFile(
            AofWriter writer,
            BackupManager backups,
            RdbSaver saver,
            AofSettings settings,
            FileLocks locks,
            Disk disk,
            Clock clock,
            Log log) {
        this.log = log;
        this.clock = clock;
        this.disk = disk;
        this.locks = locks;
        this.saver = saver;
        this.writer = writer;
        this.backups = backups;
        this.settings = settings;
        appender = writer.appender();

        files = getConfiguredFiles();
    }

    void register(CommandTable commands, InfoRegistry info) {
        info.section("persistence", this::addInfoFields);
        info.onReset(writer::resetStatistics);
        commands.add(
                Command.named("bgrewriteaof")
                        .arity(1)
                        .since("1.0.0")
                        .summary("Rewrites the append-only file in the background.")
                        .flags(Flag.ADMIN, Flag.NOSCRIPT, Flag.NO_ASYNC_LOADING)
                        .handler((call, _, reply) ->
                                reply.status(runBgRewriteAof((Invocation) call))));
    }

    /** The setting {@code appendonly}. */
    public boolean isEnabled() {
        return settings.enabled.get();
    }

    /** Returns the number of bytes logged so far, the unit of {@code Client.getWriteOffset}. */
    public long getOffset() {
        return appender.offset();
    }

    /**
     * Returns the offset up to which the AOF is synced, or -1 while it is off or has no base. The
     * event loop runs an iteration whenever it advances.
     */
    public long getSyncedOffset() {
        return writer.isLive() ? Math.max(appender.syncedOffset(), writer.baseOffset()) : -1;
    }

    public boolean isRewriting() {
        return writer.isRewriting();
    }

    AofWriter writer() {
        return writer;
    }

    AofDirectory files() {
        return files;
    }

    /** Returns the relation of the AOF to the file at {@code rdbPath}. Thread-safe. */
    AofLineage getLineage(Path rdbPath) {
        return new AofLineage(disk, files.newInstance(), rdbPath);
    }

    void setJournalBase(boolean isJournalBase) {
        journalBase = isJournalBase;
    }

    /** Returns whether a start must load {@link #files} rather than {@code rdb}. */
    boolean holdsNewestData(RdbIdentity rdb) throws IOException {
        AofLineage lineage = getLineage(saver.getPath());
        if (isEnabled()) {
            lockDirectory();
            files.upgradeLegacyFile();
            return !files.getLiveFiles().isEmpty() && !lineage.isOlderThan(rdb);
        }
        if (!lineage.isNewerThan(rdb)) {
            if (rdb.exists() && lineage.mayBeNewerThan(rdb)) {
                log.warning(
                        files.getManifestPath()
                                + " was modified after "
                                + saver.getPath()
                                + ". To load it, start with --appendonly yes");
            }
            return false;
        }
        try {
            lockDirectory();
            locks.release(files.getManifestPath());
        } catch (FileLocks.LockHeldException _) {
            return false; // the files are those of another server in this directory
        } catch (IOException _) {
            files.readManifest(); // a read-only directory can still be loaded
        }
        log.warning(
                "appendonly is off, but "
                        + files.getDirectory()
                        + " is newer than "
                        + saver.getPath()
                        + ", so it is loaded. Delete that directory to start without it");
        return true;
    }

    /** Continues the files that were loaded. */
    void resume() throws IOException {
        files.deleteHistory();
        writer.resume(files);
    }

    /** Writes the dataset as the first base, before it returns. */
    void createAtStartup(boolean filesWereLoaded) throws IOException {
        lockDirectory();
        if (!filesWereLoaded) {
            preserveSupersededFiles();
        }
        writer.start(files);
        writer.rewriteSynchronously();
    }

    /** Continues the files of {@code preload}, which have been loaded, without a rewrite. */
    void resumeOnPreload(PreloadFile preload) throws IOException {
        lockDirectory();
        if (!preload.path().equals(files.getManifestPath())) {
            preserveSupersededFiles();
            files.replaceWithLinks(preload);
        }
        resume();
    }

    private void preserveSupersededFiles() throws IOException {
        if (!files.getLiveFiles().isEmpty()) {
            Path copy =
                    files.getDirectory()
                            .resolveSibling(
                                    settings.directoryName.get()
                                            + ".superseded-"
                                            + clock.unixMillis());
            files.linkFilesInto(copy);
            log.warning(
                    "The loaded data supersedes the append only file, whose former files are kept in "
                            + copy);
        }
    }

    /** Turns the file on at run time. It is live once a background rewrite has written its base. */
    void start() {
        try {
            writer.cancelRewrite();
            lockDirectory();
        } catch (IOException e) {
            log.warning("Failed to turn on the append only file: " + Disk.describeFailure(e));
            settings.enabled.assign(false, settings.enabled.isExplicit());
            throw new SettingException("Unable to turn on AOF. Check server logs.");
        }
        writer.start(files);
        rewriteIfDue();
    }

    /** As in Redis, this also fails a backup that is in progress. */
    void stop() {
        backups.fail("appendonly is stopped");
        writer.stop();
        locks.release(files.getManifestPath());
    }

    public void rewriteIfDue() {
        // As in Redis, a rewrite waits for a backup to end, unless the AOF has no base yet.
        boolean isPostponed = backups.isInProgress() && (writer.isLive() || !writer.isEnabled());
        if (!isPostponed && !saver.isSaving() && (writer.isEnabled() || !journalBase)) {
            writer.rewriteIfDue();
        }
    }

    /** Returns the files as they are now, for DEBUG LOADAOF. */
    List<Path> listFiles() throws IOException {
        writer.cancelRewrite();
        appender.flush();
        if (!writer.isEnabled()) {
            files = getConfiguredFiles();
        }
        files.readManifest();
        if (files.getLiveFiles().isEmpty()) {
            throw new NoSuchFileException(files.getManifestPath().toString());
        }
        return files.getLiveFiles();
    }

    Fsync getFsyncPolicy() {
        if (!writer.isEnabled()) {
            return Fsync.EVERYSEC;
        }
        return settings.skipsFsyncWhileSaving.get() && (saver.isSaving() || writer.isRewriting())
                ? Fsync.NO
                : settings.fsync.get();
    }

    private String runBgRewriteAof(Invocation call) {
        if (writer.isRewriting()) {
            throw Errors.of("Background append only file rewriting already in progress");
        }
        try {
            if (!writer.isEnabled()) {
                lockDirectory();
            }
        } catch (IOException e) {
            log.warning("Failed to rewrite the append only file: " + Disk.describeFailure(e));
            throw Errors.of(
                    "Can't execute an AOF background rewriting. Please check the server logs for more information.");
        }
        writer.scheduleRewrite(files);
        if (journalBase && !writer.isEnabled() && !saver.isSaving()) {
            saver.scheduleSave();
        }
        if (!call.isNested()) {
            rewriteIfDue();
        }
        return writer.isRewriting()
                ? "Background append only file rewriting started"
                : "Background append only file rewriting scheduled";
    }

    private AofDirectory getConfiguredFiles() {
        return new AofDirectory(disk, settings.resolveDirectory(), settings.fileName.get());
    }

    private void lockDirectory() throws IOException {
        files = getConfiguredFiles();
        disk.createDirectory(files.getDirectory());
        locks.acquire(files.getManifestPath());
        files.readManifest();
    }

    private void addInfoFields(InfoFields fields) {
        writer.addInfoFields(fields);
        fields.add("aof_enabled", isEnabled() ? 1 : 0);
        if (writer.isEnabled()) {
            fields.add("aof_buffer_length", appender.getUnwrittenBytes())
                    .add("aof_pending_bio_fsync", appender.isSyncing() ? 1 : 0);
        }
    }
}
