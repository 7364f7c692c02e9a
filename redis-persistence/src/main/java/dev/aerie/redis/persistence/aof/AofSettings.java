package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Setting.Trait;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.persistence.disk.FileNames;
import java.io.IOException;
import java.nio.file.Path;

/**
 * The settings of the append-only file, the crash journal and backups. Those on automatic rewrites
 * apply to the first two.
 */
final class AofSettings {
    /** The fsync policy. */
    enum Fsync {
        EVERYSEC,
        ALWAYS,
        NO
    }

    final Setting<Boolean> enabled;
    final Setting<Boolean> journalEnabled;
    final Setting<String> fileName;
    final Setting<String> directoryName;
    final Setting<Fsync> fsync;
    final Setting<Boolean> skipsFsyncWhileSaving;
    final Setting<Integer> growthPercent;
    final Setting<Long> minRewriteBytes;
    final Setting<Boolean> loadsTruncated;
    final Setting<Long> maxCorruptTailBytes;
    final Setting<String> backupDirectoryName;
    final Setting<Long> backupTtlSeconds;
    final Setting<String> preloadFile;
    final Setting<Boolean> usesRdbPreamble;
    final Setting<Boolean> timestampsEnabled;
    final Setting<Boolean> incrementalSync;

    private final SettingRegistry settings;

    AofSettings(SettingRegistry settings) {
        this.settings = settings;
        journalEnabled =
                Setting.ofBoolean("crash-journal", true)
                        .summary(
                                "Whether the writes since the last save are logged, so that a crash loses none. It applies with save points and without `appendonly`.")
                        .declareIn(settings);

        enabled =
                Setting.ofBoolean("appendonly", false)
                        .summary("Whether every write is logged in the append-only file.")
                        .declareIn(settings);
        fileName =
                FileNames.createSetting("appendfilename", "appendonly.aof", "filename")
                        .with(Trait.IMMUTABLE)
                        .summary("The prefix of the names of the append-only files.")
                        .declareIn(settings);
        directoryName =
                FileNames.createSetting("appenddirname", "appendonlydir", "dirname")
                        .with(Trait.IMMUTABLE)
                        .summary("The directory of the append-only files, in `dir`.")
                        .declareIn(settings);
        fsync =
                Setting.ofChoice("appendfsync", Fsync.EVERYSEC)
                        .summary(
                                "When the append-only file is synced: `always`, `everysec` or `no`.")
                        .declareIn(settings);
        skipsFsyncWhileSaving =
                Setting.ofBoolean("no-appendfsync-on-rewrite", false)
                        .summary(
                                "Whether fsync of the append-only file is skipped during a save or a rewrite.")
                        .declareIn(settings);
        growthPercent =
                Setting.ofInt("auto-aof-rewrite-percentage", 100, 0, Integer.MAX_VALUE)
                        .summary(
                                "The growth at which the append-only file is rewritten, and the crash journal's share of its base size at which a save starts; 0 for never.")
                        .declareIn(settings);
        minRewriteBytes =
                Setting.ofMemory("auto-aof-rewrite-min-size", 64 << 20, 0, Long.MAX_VALUE)
                        .summary("The size below which growth causes no rewrite or save.")
                        .declareIn(settings);
        loadsTruncated =
                Setting.ofBoolean("aof-load-truncated", true)
                        .summary(
                                "Whether an append-only file that ends with an incomplete command is truncated and loaded.")
                        .declareIn(settings);
        maxCorruptTailBytes =
                Setting.ofLong("aof-load-corrupt-tail-max-size", 0, 0, Long.MAX_VALUE)
                        .summary(
                                "An append-only file is truncated at a format error if fewer bytes than this are lost.")
                        .declareIn(settings);
        backupDirectoryName =
                FileNames.createSetting("backupdirname", "backupdir", "dirname")
                        .with(Trait.IMMUTABLE)
                        .summary("The directory of BACKUP's files, in `dir`.")
                        .declareIn(settings);
        backupTtlSeconds =
                Setting.ofLong("backup-sealed-ttl", 0, 0, Long.MAX_VALUE)
                        .summary("The seconds after which a sealed backup is deleted; 0 for never.")
                        .declareIn(settings);
        preloadFile =
                Setting.of("preload-file", "", (text, _) -> PreloadFile.validate(text))
                        // In the file, it would discard all later writes at each restart.
                        .with(Trait.IMMUTABLE, Trait.TRANSIENT)
                        .summary(
                                "`rdb:PATH` or `aof:PATH`: the file or manifest that every start loads instead of the server's own files.")
                        .declareIn(settings);
        usesRdbPreamble =
                Setting.ofBoolean("aof-use-rdb-preamble", true)
                        .summary(
                                "Whether a rewrite writes the base in RDB format rather than as commands.")
                        .declareIn(settings);
        timestampsEnabled =
                Setting.ofBoolean("aof-timestamp-enabled", false)
                        .summary(
                                "Whether the append-only file gets timestamp annotations, for `aerie-check --truncate-to-timestamp`.")
                        .declareIn(settings);
        incrementalSync =
                Setting.ofBoolean("aof-rewrite-incremental-fsync", true)
                        .summary(
                                "Whether a rewrite calls fsync every 32 MB, and not only at its end.")
                        .declareIn(settings);
    }

    /** Returns the directory of the append-only files, in the current {@code dir}. */
    Path resolveDirectory() {
        return settings.resolve(directoryName.get());
    }

    /**
     * Returns the directory of backups, or throws if BACKUP CLEANUP would delete a live log there.
     */
    Path resolveBackupDirectory() throws IOException {
        String name = backupDirectoryName.get();
        if (name.equalsIgnoreCase(directoryName.get()) || name.contains(".journal")) {
            throw new IOException(
                    "backupdirname '" + name + "' names the directory of a write log");
        }
        return settings.resolve(name);
    }
}
