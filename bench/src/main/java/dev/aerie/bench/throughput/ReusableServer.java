package dev.aerie.bench.throughput;

import dev.aerie.bench.data.Dataset;
import dev.aerie.bench.server.ServerProcess;
import dev.aerie.bench.server.ServerSpec;
import dev.aerie.bench.template.WorkloadCatalog;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The process of one {@link ServerSpec}. It and its dataset are reused across workloads. */
final class ReusableServer {
    private final ServerSpec spec;
    private final boolean longLived;
    private @Nullable ServerProcess process;
    private @Nullable Dataset loadedDataset;

    /**
     * If {@code longLived} is set, an Aerie first runs every command. Peers have no JIT profiles.
     */
    ReusableServer(ServerSpec spec, boolean longLived) {
        this.spec = spec;
        this.longLived = longLived;
    }

    ServerSpec getSpec() {
        return spec;
    }

    /** Returns the process with {@code dataset} loaded. It restarts only if the flags differ. */
    ServerProcess getProcessWith(Dataset dataset) throws IOException {
        ServerProcess server = process;
        if (server == null
                || loadedDataset == null
                || !loadedDataset.serverFlags().equals(dataset.serverFlags())) {
            stop();
            server = spec.start(dataset.serverFlags());
            process = server;
            if (longLived && !spec.isPeer()) {
                WorkloadCatalog.readResource().runAllTemplates(server);
            }
        }
        if (!dataset.equals(loadedDataset)) {
            dataset.flushAndLoad(server);
            loadedDataset = dataset;
        }
        return server;
    }

    /** Stops the process. A later {@link #getProcessWith} starts a new one. */
    void stop() {
        if (process != null) {
            process.close();
        }
        process = null;
        loadedDataset = null;
    }
}
