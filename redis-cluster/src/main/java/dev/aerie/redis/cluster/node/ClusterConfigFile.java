package dev.aerie.redis.cluster.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.redis.cluster.protocol.ClusterProtocol;
import dev.aerie.redis.cluster.state.NodesFile;
import dev.aerie.redis.cluster.state.Topology;
import dev.aerie.redis.cluster.wire.NodeNames;
import dev.aerie.redis.config.ConfigException;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.core.runtime.Lifecycle;
import dev.aerie.redis.core.tls.ServerTls;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.disk.FileLocks;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;

/** Loads and saves nodes.conf, under a file lock that excludes other servers. */
final class ClusterConfigFile {
    private static final int MAX_BYTES = 64 << 20;

    private final Path path;
    private final Log log;
    private final Lifecycle lifecycle;
    private final ServerTls tls;
    private final Disk disk;

    ClusterConfigFile(Path path, Disk disk, ServerTls tls, Lifecycle lifecycle, Log log) {
        this.path = path;
        this.log = log;
        this.lifecycle = lifecycle;
        this.tls = tls;
        this.disk = disk;
    }

    /**
     * Returns the file's topology, or a new one if the file is missing or blank. An error aborts
     * start-up.
     */
    Topology load() {
        try {
            var locks = new FileLocks(disk, log);
            lifecycle.onStop(locks::close);
            locks.acquire(path);
            String text = disk.exists(path) ? new String(disk.readAll(path, MAX_BYTES), UTF_8) : "";
            if (!text.isBlank()) {
                Topology topology = NodesFile.parse(text, tls.securesCluster());
                log.notice("Node configuration loaded, I'm " + topology.myself().id());
                return topology;
            }
            var random = new SecureRandom();
            Topology topology = ClusterProtocol.newTopology(NodeNames.newId(random), random);
            log.notice("No cluster configuration found, I'm " + topology.myself().id());
            return topology;
        } catch (IOException e) {
            throw new ConfigException(
                    "Can't use the cluster config file " + path + ": " + Disk.describeFailure(e));
        } catch (NodesFile.CorruptFileException e) {
            throw new ConfigException(
                    "Corrupted cluster config file " + path + ", " + e.getMessage());
        }
    }

    void save(String text) throws IOException {
        disk.replaceAtomically(path, text.getBytes(UTF_8));
    }
}
