package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.check;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.MemoryDisk;
import dev.aerie.fuzz.harness.Target;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * A server starts from a manifest, a base and an increment, or reports an error. If it starts, a
 * write that it accepts must survive a restart.
 */
final class AofTarget implements Target {
    private static final String MARK = "\0mark";

    private final String settings;

    /** The paths of the manifest or stamp, the base, the increment, and further files. */
    private final List<String> paths;

    private AofTarget(String settings, String... paths) {
        this.settings = settings;
        this.paths = List.of(paths);
    }

    static Target appendOnlyFile() {
        return new AofTarget(
                "appendonly yes",
                "appendonlydir/appendonly.aof.manifest",
                "appendonlydir/b",
                "appendonlydir/i",
                "appendonlydir/appendonly.aof.stamp",
                "dump.rdb");
    }

    static Target crashJournal() {
        return new AofTarget(
                "save 3600 1",
                "dump.rdb.journal/stamp",
                "dump.rdb.journal/empty.aof",
                "dump.rdb.journal/next.aof",
                "dump.rdb");
    }

    static Target crashJournalVersion1() {
        return new AofTarget(
                "save 3600 1",
                "dump.rdb.journal/journal.manifest",
                "dump.rdb.journal/b",
                "dump.rdb.journal/i",
                "dump.rdb.journal/follows",
                "dump.rdb");
    }

    @Override
    public List<byte[]> seeds() throws IOException {
        byte[] files = Inputs.bytes("file b seq 1 type b\nfile i seq 1 type i\n");
        List<byte[]> seeds = new ArrayList<>(Inputs.seeds("aof"));
        List<byte[]> bases = Inputs.seeds("rdb");
        for (byte[] commands : Inputs.seeds("writes")) {
            seeds.add(
                    Inputs.join(
                            files,
                            bases.get(seeds.size() % bases.size()),
                            Samples.asRequests(commands)));
        }
        seeds.add(
                Inputs.join(
                        Inputs.bytes("file dump.rdb\nempty 0\n"),
                        Inputs.bytes("#NEXT:next\r\n"),
                        Samples.asRequests(Inputs.bytes("SET a 1\n"))));
        return seeds;
    }

    @Override
    public boolean run(byte[] input) throws IOException {
        List<byte[]> parts = Inputs.split(input, 4);
        var disk = new MemoryDisk();
        for (int i = 0; i < Math.min(parts.size(), paths.size()); i++) {
            if (parts.get(i).length > 0 || !paths.get(i).equals("dump.rdb")) {
                disk.with(paths.get(i), parts.get(i));
            }
        }
        InMemoryServer first;
        try {
            first = new InMemoryServer(disk, settings);
        } catch (IOException _) {
            return false;
        }
        try (first) {
            first.call("SET", MARK, 1);
            first.runUntilIdle();
        }
        try (var second = new InMemoryServer(disk, settings)) {
            check(second.call("DEL", MARK).asLong() == 1, "A write is lost");
            DatasetExerciser.exercise(second);
            DatasetExerciser.checkForLeaks(second);
        }
        return true;
    }
}
