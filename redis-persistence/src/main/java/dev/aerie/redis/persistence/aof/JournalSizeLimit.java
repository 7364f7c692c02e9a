package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.persistence.save.RdbSaver;
import dev.aerie.redis.store.Store;

/** Starts a save when the crash journal outgrows the dataset or the free disk space. */
public final class JournalSizeLimit {
    /**
     * Saving a byte costs about as much as writing it did, so a journal of only the data's size
     * would halve the write rate. The cap bounds the added recovery time.
     */
    private static final long EXTRA_DATA_SIZES = 15;

    private static final long MAX_EXTRA_BYTES = 1L << 30;

    private final Store store;
    private final Disk disk;
    private final AofSettings settings;
    private final LogAppender appender;
    private final CrashJournal journal;
    private final RdbSaver saver;

    /** The appender's offset at which to check again. Reading the free space is a system call. */
    private long nextCheckOffset;

    private long lastCheckOffset;

    JournalSizeLimit(
            CrashJournal journal,
            LogAppender appender,
            RdbSaver saver,
            AofSettings settings,
            Store store,
            Disk disk) {
        this.store = store;
        this.disk = disk;
        this.settings = settings;
        this.appender = appender;
        this.journal = journal;
        this.saver = saver;
    }

    /**
     * Runs in each iteration before its writes go to the file, since 100 ms of them can fill a
     * disk.
     */
    public void checkIfGrown() {
        if (appender.offset() > nextCheckOffset) {
            checkSize();
        }
    }

    /** Runs from the cron, since settings change and other programs use the disk. */
    public void checkIfWritten() {
        if (appender.offset() > lastCheckOffset || appender.getFailure() != null) {
            checkSize();
        }
    }

    private void checkSize() {
        lastCheckOffset = appender.offset();
        if (!journal.isWriting()) {
            nextCheckOffset = lastCheckOffset + (1 << 20);
            return;
        }
        long dataBytes = store.usedBytes();
        long spaceBytes = getSpaceBytes(dataBytes);
        long limitBytes = Math.min(spaceBytes / 3, getGrowthLimitBytes(dataBytes));
        if (journal.getSizeBytes() > limitBytes && !saver.isSaving()) {
            saver.saveInBackgroundSoon(
                    "The crash journal has " + journal.getSizeBytes() + " bytes");
        }
        if (journal.getSizeBytes() > spaceBytes / 4 * 3) {
            saver.finishSynchronously(); // clients wait, where they would otherwise get errors
        }
        nextCheckOffset =
                appender.offset() + Math.min(spaceBytes / 16, Math.max(limitBytes / 4, 1 << 16));
    }

    /** Returns the disk space for the journal: what is free or its own, less the next RDB file. */
    private long getSpaceBytes(long dataBytes) {
        long availableBytes =
                disk.getFreeBytes(journal.directory().path())
                        + Math.max(0, journal.getSizeBytes() - appender.getUnwrittenBytes());
        // The RDB file is usually smaller than the data, so that estimate may not take everything.
        return Math.max(availableBytes - dataBytes, availableBytes / 4);
    }

    private long getGrowthLimitBytes(long dataBytes) {
        int percent = settings.growthPercent.get();
        return percent == 0
                ? Long.MAX_VALUE
                : Math.max(
                        settings.minRewriteBytes.get(),
                        (long)
                                ((dataBytes
                                                + Math.min(
                                                        EXTRA_DATA_SIZES * dataBytes,
                                                        MAX_EXTRA_BYTES))
                                        / 100.0
                                        * percent));
    }
}
