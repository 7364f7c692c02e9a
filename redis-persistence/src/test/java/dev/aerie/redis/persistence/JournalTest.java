package dev.aerie.redis.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.SimulatedDisk;
import dev.aerie.redis.testkit.SimulatedDisk.Crash;
import dev.aerie.redis.testkit.SimulatedServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When the crash journal is enabled, and how it is recovered after a crash. */
class JournalTest {
    private static final String JOURNAL = "dump.rdb.journal";
    private static final String SET_ASIDE = JOURNAL + ".set-aside-1";
    private static final Path DUMP = SimulatedDisk.ROOT.resolve("dump.rdb");

    private SimulatedDisk disk = new SimulatedDisk();

    @Test
    void aCleanShutdownLeavesOnlyTheRdbFile() throws IOException {
        try (var server = new SimulatedServer(disk)) {
            server.client.run("SET a 1").send("SHUTDOWN").expectClosed();
        }
        assertThat(disk.listNames()).containsExactly("dump.rdb");
        assertValue("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"save 900 1", "appendonly no"})
    void itIsOnWithSavePoints(String setting) throws IOException {
        try (var server = new SimulatedServer(disk, setting)) {
            server.client.run("SET a 1");
            kill();
        }
        assertValue("1", setting);
    }

    @ParameterizedTest
    @ValueSource(strings = {"save ''", "crash-journal no"})
    void itCanBeTurnedOff(String setting) throws IOException {
        try (var server = new SimulatedServer(disk, setting)) {
            server.client.run("SET a 1");
            assertThat(disk.listNames()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"DEL ssn", "FLUSHALL"})
    void aDeletedValueIsInNoFileAfterASave(String deletion) throws IOException {
        try (var server = new SimulatedServer(disk)) {
            server.client.run("SET ssn secret", "SAVE", "SET ssn secret", deletion, "SAVE");
            assertThat(disk.getContents().values())
                    .noneMatch(content -> content.contains("secret"));
        }
    }

    @Test
    void itIsRecoveredWhateverTheSettingsAndStaysUntilItsDataIsSaved() throws IOException {
        runAndKill("SET a 1");
        assertValue("1", "save ''");
        try (var server = new SimulatedServer(disk, "save ''")) {
            server.client.send("INCR a").expect(2).run("SAVE");
            assertThat(disk.listNames()).containsExactly("dump.rdb");
        }
        assertValue("2");
    }

    @Test
    void itContinuesThroughSeveralCrashes() throws IOException {
        runAndKill("SET a 1", "SAVE", "INCR a");
        runAndKill("INCR a");
        runAndKill("INCR a", "SAVE");
        assertValue("4");
    }

    @Test
    void anOlderAppendOnlyFileIsPreserved() throws IOException {
        try (var server = new SimulatedServer(disk, "appendonly yes", "save ''")) {
            server.client.run("SET a 1");
        }
        try (var server = new SimulatedServer(disk)) {
            server.client.send("INCR a").expect(2);
        }
        assertValue("2", "appendonly yes");
        assertThat(disk.listNames())
                .doesNotContain(JOURNAL)
                .anyMatch(name -> name.matches("appendonlydir.superseded.*incr.aof"));
    }

    @Test
    void theAppendOnlyFileOfAnotherServerInTheDirectoryIsNotLoaded() throws IOException {
        try (var server = new SimulatedServer(disk, "appendonly yes", "dbfilename other.rdb")) {
            server.client.run("SET a 1");
        }
        try (var server = new SimulatedServer(disk)) {
            server.client.send("DBSIZE").expect(0);
        }
    }

    @Test
    void noSaveSetsTheJournalAsideUntilTheNextSave() throws IOException {
        try (var server = new SimulatedServer(disk)) {
            server.client.run("SET a 1", "SAVE", "SET a 2").send("SHUTDOWN NOSAVE").expectClosed();
        }
        assertValue("1");
        SimulatedDisk saved = disk.copyAfterCrash(Crash.KILL, new SplittableRandom(1));
        disk.rename(SimulatedDisk.ROOT.resolve(SET_ASIDE), SimulatedDisk.ROOT.resolve(JOURNAL));
        assertValue("2");
        try (var server = new SimulatedServer(saved)) {
            server.client.run("SAVE");
            assertThat(saved.listNames()).doesNotContain(SET_ASIDE);
        }
    }

    /** The backup is older than the RDB file, or a copy of it. */
    @ParameterizedTest
    @ValueSource(strings = {"SAVE", "PING"})
    void aRestoredBackupIsLoadedAndTheJournalIsSetAside(String afterBackup) throws IOException {
        runAndKill("SET a backup", "SAVE");
        byte[] backup = disk.readAll(DUMP, 1000);
        runAndKill("SET a later", afterBackup, "SET a latest");
        disk.replaceAtomically(DUMP, backup);
        assertValue("backup");
        assertThat(disk.listNames()).contains(SET_ASIDE);
    }

    @Test
    void aRestoredBackupIsLoadedBesideAnAppendOnlyFileThatIsOff() throws IOException {
        runAndKill("SET a backup", "SAVE");
        byte[] backup = disk.readAll(DUMP, 1000);
        try (var server = new SimulatedServer(disk, "appendonly yes")) {
            server.client.run("SET a later");
            kill();
        }
        disk.replaceAtomically(DUMP, backup);
        assertValue("backup");
    }

    @Test
    void aCopyOfTheWholeDirectoryRecovers() throws IOException {
        runAndKill("SET a 1", "SAVE", "INCR a");
        for (String name : disk.listNames().reversed()) {
            disk.setModifiedMillis(
                    SimulatedDisk.ROOT.resolve(name), 1_000_000L + name.hashCode() % 1000);
        }
        assertValue("2");
    }

    @Test
    void aKeyThatExpiredBeforeTheStartDoesNotComeBackFromTheBase() throws IOException {
        try (var server = new SimulatedServer(disk, "enable-debug-command yes")) {
            server.client.run("DEBUG SET-ACTIVE-EXPIRE 0", "RPUSH a old", "PEXPIRE a 1");
        }
        try (var server = new SimulatedServer(disk, Duration.ofSeconds(1))) {
            server.client.send("RPUSH a new").expect(1);
            kill();
        }
        try (var server = new SimulatedServer(disk, Duration.ofSeconds(2))) {
            server.client.send("LRANGE a 0 -1").expectArray("new");
        }
    }

    @Test
    void aShutdownAfterRemovingTheSavePointsRestartsFromTheRdbFile() throws IOException {
        try (var server = new SimulatedServer(disk)) {
            server.client.run("SET a 1", "SAVE", "SET a 2", "CONFIG SET save ''");
            assertThat(server.hasInfoLine("crash_journal_enabled:0")).isTrue();
        }
        assertValue("1");
    }

    @Test
    void writesGoOnWhenTheyAddUpToMoreThanTheDiskHolds() throws IOException {
        disk.capacityBytes = 500_000;
        try (var server = new SimulatedServer(disk)) {
            for (int i = 0; i < 200; i++) {
                server.client.send("SET large", new byte[20_000]).expectOk().run("INCR a");
            }
            kill();
        }
        assertValue("200");
    }

    @Test
    void itContinuesAfterASaveThatCouldCreateNoFile() throws IOException {
        try (var server = new SimulatedServer(disk)) {
            server.client.run("SET a 1");
            disk.failurePredicate = step -> step.startsWith("create");
            server.client.send("SAVE").expectError("ERR");
            disk.failurePredicate = _ -> false;
            server.client.run("SAVE", "INCR a");
            kill();
        }
        assertValue("2");
    }

    @Test
    void aSaveStartsWhenTheJournalOutgrowsTheData() throws IOException {
        try (var server = new SimulatedServer(disk, "auto-aof-rewrite-min-size 1mb")) {
            for (int i = 0; i < 100; i++) {
                server.client.send("SET large", new byte[20_000]).expectOk();
            }
            server.awaitInfoLine("rdb_saves:1");
        }
    }

    @Test
    void anUnwritableDirectoryServesReadsAndTakesWritesOnceItIsFixed() throws IOException {
        runAndKill("SET a 1");
        disk.failurePredicate = _ -> true;
        try (var server = new SimulatedServer(disk)) {
            server.client
                    .run("PING")
                    .send("GET a")
                    .expect("1")
                    .send("INCR a")
                    .expectErrorStarting("MISCONF");
            disk.failurePredicate = _ -> false;
            server.advanceClockUntil(
                    "the journal works", () -> server.hasInfoLine("crash_journal_enabled:1"));
            server.client.run("INCR a");
            kill();
        }
        assertValue("2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET a", "SET b 1", "SAVE"})
    void itMovesWithTheRdbFile(String before) throws IOException {
        try (var server = new SimulatedServer(disk)) {
            server.client.run("SET a 1");
        }
        try (var server = new SimulatedServer(disk, "enable-protected-configs yes")) {
            server.client.run(before, "CONFIG SET dbfilename other.rdb", "INCR a");
            kill();
        }
        assertThat(disk.listNames())
                .contains("other.rdb.journal")
                .doesNotContain(JOURNAL, "other.rdb");
        assertValue("2", "dbfilename other.rdb");
    }

    @Test
    void movingOffAFullDiskSavesTheHeldWrites() throws IOException {
        try (var server = new SimulatedServer(disk, "enable-protected-configs yes")) {
            var writer = server.connect().run("SET a 1");
            server.failWrite("write " + JOURNAL, () -> writer.send("INCR a"));
            server.client.run("CONFIG SET dbfilename other.rdb");
            writer.expect(2);
            kill();
        }
        assertValue("2", "dbfilename other.rdb");
    }

    @Test
    void aMoveThatFailsIsRejected() throws IOException {
        try (var server = new SimulatedServer(disk, "enable-protected-configs yes")) {
            server.client.run("SET a 1");
            disk.failurePredicate = step -> step.matches("write other.*aof");
            server.client.send("CONFIG SET dbfilename other.rdb").expectErrorStarting("ERR CONFIG");
            server.client.run("INCR a");
            kill();
        }
        assertValue("2");
    }

    @Test
    void aJournalOfFormatVersion1Recovers() throws IOException {
        copyVersion1Files();
        runAndKill("INCR a");
        assertThat(disk.listNames()).noneMatch(name -> name.contains("manifest"));
        assertValue("4");
    }

    @Test
    void aJournalOfFormatVersion1IsSetAsideIfItsRdbFileWasReplaced() throws IOException {
        runAndKill("SET a backup", "SAVE");
        byte[] backup = disk.readAll(DUMP, 1000);
        disk = new SimulatedDisk();
        copyVersion1Files();
        disk.replaceAtomically(DUMP, backup);
        assertValue("backup");
        assertThat(disk.listNames()).contains(SET_ASIDE);
    }

    /**
     * The files hold {@code SET a 1}, a restart, {@code INCR a}, {@code SAVE} and {@code INCR a}.
     */
    private void copyVersion1Files() throws IOException {
        Path source = Path.of("src/test/resources/format-1/crash-journal");
        disk.createDirectory(SimulatedDisk.ROOT.resolve(JOURNAL));
        try (Stream<Path> files = Files.walk(source)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                disk.replaceAtomically(
                        SimulatedDisk.ROOT.resolve(source.relativize(file)),
                        Files.readAllBytes(file));
            }
        }
    }

    /** From here on, the running server changes only a disk that nothing reads. */
    private void kill() {
        disk = disk.copyAfterCrash(Crash.KILL, new SplittableRandom(1));
    }

    private void runAndKill(String... commands) throws IOException {
        try (var server = new SimulatedServer(disk)) {
            server.client.run(commands);
            kill();
        }
    }

    private void assertValue(String expected, String... settings) throws IOException {
        try (var server = new SimulatedServer(disk, settings)) {
            server.client.send("GET a").expect(expected);
        }
    }
}
