package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.rdb.RdbHeader;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files that hold the newest data at start-up.
 *
 * @param chain the journal's segments that follow the base
 * @param files what to load, in order; empty if the RDB file alone has the data
 */
record RecoveryPlan(
        Base base,
        String rdbId,
        JournalDirectory.Chain chain,
        List<AofLoadJob.Source> files,
        @Nullable PreloadFile preload) {
    enum Base {
        PRELOAD,
        RDB,
        APPEND_ONLY_FILE,
        JOURNAL_VERSION_1
    }

    private RecoveryPlan(
            Base base, String rdbId, JournalDirectory.Chain chain, List<AofLoadJob.Source> files) {
        this(base, rdbId, chain, files, null);
    }

    static RecoveryPlan forPreload(PreloadFile preload) {
        return new RecoveryPlan(
                Base.PRELOAD, "", JournalDirectory.Chain.NONE, preload.getSources(), preload);
    }

    /** Chooses the files, and sets a journal aside that continues none of them. */
    static RecoveryPlan createPlan(JournalDirectory journal, AppendOnlyFile appendOnly, Log log)
            throws IOException {
        Disk disk = journal.disk();
        RdbIdentity rdb = RdbIdentity.read(disk, journal.rdbPath());

        var version1 = new JournalVersion1(disk, journal);
        if (version1.exists()) {
            if (!version1.isRdbReplaced()) {
                return new RecoveryPlan(
                        Base.JOURNAL_VERSION_1,
                        rdb.id(),
                        JournalDirectory.Chain.NONE,
                        AofLoadJob.Source.listOf(version1.readFileList(), AofLoadJob.Kind.JOURNAL));
            }
            setAside(journal, log);
        }
        boolean isRdbReplaced =
                journal.getStamp().isForThisRdbPath() && !journal.getStamp().matches(rdb);
        JournalDirectory.Chain chain =
                isRdbReplaced ? JournalDirectory.Chain.NONE : journal.readChain(rdb.id());
        RecoveryPlan plan;
        if (chain.totalBytes() > 0) {
            boolean needsRdb =
                    rdb.exists()
                            && !RdbHeader.hasSignature(
                                    disk.readPrefix(
                                            chain.segments().getFirst(),
                                            RdbHeader.SIGNATURE_BYTES));
            plan =
                    combine(
                            Base.RDB,
                            rdb,
                            AofLoadJob.Source.listOf(
                                    needsRdb ? List.of(journal.rdbPath()) : List.of(),
                                    AofLoadJob.Kind.RDB),
                            chain);
        } else if (appendOnly.holdsNewestData(rdb)) {
            AofDirectory files = appendOnly.files();
            plan =
                    combine(
                            Base.APPEND_ONLY_FILE,
                            rdb,
                            AofLoadJob.Source.listOf(
                                    files.getLiveFiles(), AofLoadJob.Kind.APPEND_ONLY),
                            journal.readChain(files.computeId()));
        } else {
            plan = new RecoveryPlan(Base.RDB, rdb.id(), chain, List.of());
        }
        if (plan.chain.segments().isEmpty() && journal.hasWrites()) {
            setAside(journal, log);
        }
        return plan;
    }

    /** Returns whether a crash journal has writes that are in no other file. */
    boolean hasJournalWrites() {
        return base == Base.JOURNAL_VERSION_1 || chain.totalBytes() > 0;
    }

    private static RecoveryPlan combine(
            Base base,
            RdbIdentity rdb,
            List<AofLoadJob.Source> baseFiles,
            JournalDirectory.Chain chain) {
        return new RecoveryPlan(
                base,
                rdb.id(),
                chain,
                Stream.concat(
                                baseFiles.stream(),
                                AofLoadJob.Source.listOf(chain.segments(), AofLoadJob.Kind.JOURNAL)
                                        .stream())
                        .toList());
    }

    private static void setAside(JournalDirectory journal, Log log) throws IOException {
        log.warning(
                "%s is not the file that the crash journal continues, so the journal is not loaded. It is set aside in %s until the next save. To recover it, stop the server with SHUTDOWN NOSAVE, restore the former RDB file, and rename that directory to %s"
                        .formatted(
                                journal.rdbPath(),
                                journal.setAside(),
                                journal.path().getFileName()));
    }
}
