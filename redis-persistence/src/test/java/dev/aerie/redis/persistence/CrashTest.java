package dev.aerie.redis.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.aerie.redis.testkit.CrashSimulation;
import dev.aerie.redis.testkit.SimulatedServer;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;

/** Crashes during saves, rewrites and changes of the persistence settings. */
class CrashTest extends CrashSimulation {
    static final List<Arguments> TRANSITIONS =
            Stream.of(Mode.values())
                    .flatMap(from ->
                            Stream.of(Mode.values())
                                    .filter(to -> to != from)
                                    .map(to -> arguments(from, to)))
                    .toList();

    @Test
    void withAlwaysNothingAcknowledgedIsLost() throws IOException {
        syncsWrites = true;
        startCrashing();
        try (var server =
                new SimulatedServer(disk, "appendonly yes", "appendfsync always", "save ''")) {
            write(server, 2);
            rewriteWhileWriting(server);
        }
        assertRecovers(Mode.AOF);
    }

    @Test
    void withoutAJournalASaveLeavesTheOldFileOrTheNew() throws IOException {
        logsWrites = false;
        startCrashing();
        try (var server = new SimulatedServer(disk, "crash-journal no")) {
            saveWhileWriting(server);
        }
        assertRecovers(Mode.NONE);
    }

    @Test
    void byDefaultAKillLosesNothing() throws IOException {
        try (var server = new SimulatedServer(disk)) {
            write(server, 2);
        }
        syncedCount = sentCount;
        startCrashing();
        try (var server = new SimulatedServer(disk)) {
            saveWhileWriting(server);
        }
        assertThat(disk.listNames()).containsExactly("dump.rdb");
        assertRecovers(Mode.JOURNAL);
    }

    @ParameterizedTest
    @FieldSource("TRANSITIONS")
    void aTransitionLosesNothingWhicheverSettingsTheRestartHas(Mode from, Mode to)
            throws IOException {
        logsWrites = from != Mode.NONE;
        try (var server = new SimulatedServer(disk, from.getSettings())) {
            write(server, 1);
            server.client.run("SAVE");
            write(server, 1);
            startCrashing();
            switchMode(server, to);
            write(server, 1);
            server.client.run("BGSAVE");
            writeUntil(server, "rdb_bgsave_in_progress:0");
        }
        assertRecovers(from, to);
    }

    @Test
    void theAppendOnlyFileCanComeAndGoBetweenTwoSaves() throws IOException {
        try (var server = new SimulatedServer(disk, Mode.AOF_AND_SAVES.getSettings())) {
            write(server, 1);
            switchMode(server, Mode.JOURNAL);
            startCrashing();
            switchMode(server, Mode.AOF_AND_SAVES);
            switchMode(server, Mode.JOURNAL);
            server.client
                    .send("BGREWRITEAOF")
                    .expect("Background append only file rewriting scheduled");
            server.advanceClockUntil(
                    "the rewrite has run", () -> server.hasInfoLine("aof_rewrite_scheduled:0"));
            writeUntil(server, "aof_rewrite_in_progress:0");
        }
        assertRecovers(Mode.JOURNAL);
    }

    @Test
    void aSaveOrAReloadWithinATransactionDoublesNoWrite() throws IOException {
        try (var server = new SimulatedServer(disk, Mode.JOURNAL.getSettings())) {
            write(server, 1);
            startCrashing();
            sentCount = 3;
            server.client.run(
                    "MULTI",
                    "INCR count",
                    "RPUSH log 1",
                    "DEBUG RELOAD",
                    "INCR count",
                    "RPUSH log 2",
                    "EXEC");
            write(server, 1);
            server.client.run("DEBUG POPULATE 1");
            write(server, 1);
        }
        assertRecovers(Mode.JOURNAL);
    }

    /** Whichever one step of a rewrite or a save fails, the files stay complete. */
    @ParameterizedTest
    @EnumSource(names = {"JOURNAL", "AOF"})
    void aFailedSnapshotLosesNothing(Mode mode) throws IOException {
        try (var server = new SimulatedServer(disk, mode.getSettings())) {
            server.client.run("CONFIG SET stop-writes-on-bgsave-error no");
            var stepsLeft = new AtomicInteger(-1);
            disk.failurePredicate =
                    step ->
                            !step.matches("(write|sync) .*\\.aof")
                                    && stepsLeft.getAndDecrement() == 0;
            for (int failing = 0; stepsLeft.get() < 0; failing++) {
                stepsLeft.set(failing);
                server.client.run(mode == Mode.AOF ? "BGREWRITEAOF" : "BGSAVE");
                writeUntil(
                        server,
                        mode == Mode.AOF
                                ? "aof_rewrite_in_progress:0"
                                : "rdb_bgsave_in_progress:0");
                write(server, 1);
                crash("after failing step " + failing);
            }
            disk.failurePredicate = _ -> false;
        }
        assertRecovers(mode);
    }

    private void switchMode(SimulatedServer server, Mode mode) {
        logsWrites &= mode != Mode.NONE;
        server.client.run(
                "CONFIG SET rdb-key-save-delay 3000 appendonly "
                        + mode.getAppendOnly()
                        + " save '"
                        + mode.getSavePoints()
                        + "'");
        writeUntil(
                server,
                mode == Mode.JOURNAL ? "crash_journal_enabled:1" : "aof_rewrite_in_progress:0");
        server.client.run("CONFIG SET rdb-key-save-delay 0");
        logsWrites = mode != Mode.NONE;
        write(server, 1);
    }

    private void rewriteWhileWriting(SimulatedServer server) {
        server.client.run("CONFIG SET rdb-key-save-delay 3000", "BGREWRITEAOF");
        writeUntil(server, "aof_rewrite_in_progress:0");
        write(server, 2);
    }

    private void saveWhileWriting(SimulatedServer server) {
        write(server, 2);
        server.client.run("SAVE");
        syncedCount = sentCount;
        write(server, 1);
        long countAtInstant = sentCount;
        server.client.run("CONFIG SET rdb-key-save-delay 3000", "BGSAVE");
        writeUntil(server, "rdb_bgsave_in_progress:0");
        syncedCount = countAtInstant;
        write(server, 1);
    }

    private void writeUntil(SimulatedServer server, String infoLine) {
        write(server, 2);
        server.awaitInfoLine(infoLine);
    }
}
