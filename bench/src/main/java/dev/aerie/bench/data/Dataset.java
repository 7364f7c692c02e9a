package dev.aerie.bench.data;

import dev.aerie.bench.server.ServerProcess;
import java.io.IOException;
import java.util.List;

/**
 * The initial data of a workload. Consecutive workloads with equal datasets share one load.
 *
 * @param serverFlags the command-line flags that the server must be started with
 */
public record Dataset(int itemCount, DataGenerator generator, List<String> serverFlags) {
    public Dataset(int itemCount, DataGenerator generator, String... serverFlags) {
        this(itemCount, generator, List.of(serverFlags));
    }

    public void flushAndLoad(ServerProcess server) throws IOException {
        server.call("FLUSHALL SYNC");
        load(server);
    }

    public void load(ServerProcess server) throws IOException {
        generator.load(server.getAddress(), 0, itemCount);
    }
}
