package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.MemoryDisk;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.persistence.load.RdbLoad;
import dev.aerie.redis.persistence.load.RdbLoader;
import dev.aerie.redis.persistence.rdb.RdbReader;
import dev.aerie.redis.store.rdb.RdbException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** An RDB file gives the same whether it is read at once or a few bytes and one step at a time. */
final class RdbTarget implements Target {
    private final InMemoryServer server;
    private final List<byte[]> seeds;

    private RdbTarget(List<CommandModule> modules, List<byte[]> seeds) throws IOException {
        this.server = new InMemoryServer(new MemoryDisk(), modules, Samples.SMALL_LIMITS);
        this.seeds = seeds;
    }

    static RdbTarget forBuiltInTypes() throws IOException {
        return new RdbTarget(List.of(), Samples.files());
    }

    static RdbTarget forModuleTypes() throws IOException {
        return new RdbTarget(List.of(new FieldListModule()), FieldListModule.createSeeds());
    }

    /** Starts from the auxiliary records of the query engine. */
    static RdbTarget forSearchDefinitions() throws IOException {
        return new RdbTarget(List.of(), Inputs.seeds("search-rdb"));
    }

    @Override
    public List<byte[]> seeds() {
        return seeds;
    }

    @Override
    public boolean run(byte[] input) throws IOException {
        long keys = load(input, input.length, Integer.MAX_VALUE);
        DatasetExerciser.checkForLeaks(server);
        checkEqual(keys, load(input, 3, 1), "Partial reads change the number of keys");
        server.advanceTime(Duration.ofMillis(keys > 0 ? 100 : 0));
        DatasetExerciser.exercise(server);
        DatasetExerciser.checkForLeaks(server);
        return keys >= 0;
    }

    /** The number of keys, or -1 if the file is rejected. */
    private long load(byte[] file, int pieceBytes, int steps) throws IOException {
        var source = new ByteArrayInputStream(file);
        try (RdbLoad load =
                server.getService(RdbLoader.class).startLoad(RdbLoad.Mode.REPLACE, null)) {
            RdbReader reader = load.reader();
            reader.limitSizeHints(file.length);
            for (RdbReader.Progress progress;
                    (progress = reader.readSlice(steps)) != RdbReader.Progress.DONE; ) {
                if (progress == RdbReader.Progress.NEEDS_INPUT
                        && reader.fill((into, offset, capacity) ->
                                source.read(into, offset, Math.min(capacity, pieceBytes)))
                                <= 0) {
                    throw reader.createEofException();
                }
            }
            load.publish();
            return reader.loadedKeys();
        } catch (RdbException _) {
            return -1;
        }
    }
}
