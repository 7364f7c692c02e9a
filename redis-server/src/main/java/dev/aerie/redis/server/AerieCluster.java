package dev.aerie.redis.server;

import dev.aerie.redis.api.host.Result;
import dev.aerie.redis.store.key.HashSlots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A whole cluster inside this JVM, on free ports of 127.0.0.1, for tests of cluster clients.
 *
 * {@snippet :
 * try (var cluster = AerieCluster.start(3, 1)) {
 *     var client = RedisClusterClient.create(new HostAndPort("127.0.0.1", cluster.port()));
 *     client.set("greeting", "hello");
 *     cluster.primaryOf("greeting").close(); // its replica takes over
 * }
 * }
 *
 * <p>The nodes keep their files in a temporary directory, which is removed when the cluster is
 * closed.
 */
public final class AerieCluster implements AutoCloseable {
    private static final int MAX_NODES = 100;
    private static final Duration READY_TIMEOUT = Duration.ofSeconds(60);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

    private final Path directory = Files.createTempDirectory("aerie-cluster");
    private final List<AerieServer> nodes = new ArrayList<>();

    private AerieCluster() throws IOException {}

    /** Starts a cluster whose primaries share the slots evenly, and returns once it is ready. */
    public static AerieCluster start(int primaries, int replicasEach) throws IOException {
        return start(primaries, replicasEach, _ -> {});
    }

    /**
     * As {@link #start(int, int)}, with further settings or modules for each node. Unless they say
     * otherwise, {@code cluster-node-timeout} is 2000. The nodes need a clock that runs.
     *
     * @throws IllegalArgumentException without a primary, past 100 nodes, or if a setting is
     *     rejected
     */
    public static AerieCluster start(
            int primaries, int replicasEach, Consumer<AerieServer.Builder> configure)
            throws IOException {
        if (primaries < 1 || replicasEach < 0 || primaries * (replicasEach + 1L) > MAX_NODES) {
            throw new IllegalArgumentException(
                    "A cluster takes at least one primary, and at most " + MAX_NODES + " nodes");
        }
        var cluster = new AerieCluster();
        try {
            for (int i = 0; i < primaries * (replicasEach + 1); i++) {
                cluster.addNode(configure);
            }
            cluster.formCluster(primaries);
            cluster.attachReplicas(primaries);
            return cluster;
        } catch (IOException | RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    /** Returns the nodes, the initial primaries first. Close one to simulate its failure. */
    public List<AerieServer> nodes() {
        return List.copyOf(nodes);
    }

    /** Returns the first node's port, as a seed address for clients. */
    public int port() {
        return nodes.getFirst().port();
    }

    /** Each node's {@code redis://127.0.0.1:port}. */
    public List<URI> uris() {
        return nodes.stream().map(AerieServer::uri).toList();
    }

    /**
     * Returns the running node that currently owns the slot of {@code key}.
     *
     * @throws IllegalStateException if there is none, as before a failed primary is replaced
     */
    public AerieServer primaryOf(String key) {
        for (AerieServer node : nodes.stream().filter(AerieServer::isRunning).toList()) {
            long slot = node.invoke("CLUSTER", "KEYSLOT", key).asLong();
            for (Result range : node.invoke("CLUSTER", "SLOTS").asList()) {
                List<Result> fields = range.asList();
                if (fields.get(0).asLong() <= slot
                        && slot <= fields.get(1).asLong()
                        && fields.get(2).asList().get(2).asText().equals(getNodeId(node))) {
                    return node;
                }
            }
        }
        throw new IllegalStateException("No running node serves the key " + key);
    }

    /** Stops every node, and removes their files. */
    @Override
    public void close() {
        nodes.reversed().forEach(AerieServer::close);
        try (Stream<Path> files =
                Files.exists(directory) ? Files.walk(directory) : Stream.empty()) {
            for (Path file : files.toList().reversed()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void addNode(Consumer<AerieServer.Builder> configure) throws IOException {
        Path nodeDirectory =
                Files.createDirectory(directory.resolve(Integer.toString(nodes.size())));
        var builder =
                AerieServer.builder()
                        .setting("cluster-enabled", "yes")
                        .setting("cluster-node-timeout", "2000")
                        .setting("cluster-announce-ip", "127.0.0.1")
                        .setting("repl-diskless-sync-delay", "0")
                        .setting("dir", nodeDirectory.toString());
        configure.accept(builder);
        nodes.add(builder.start());
    }

    private void formCluster(int primaries) throws IOException {
        for (int i = 0; i < nodes.size(); i++) {
            AerieServer node = nodes.get(i);
            node.invoke("CLUSTER", "SET-CONFIG-EPOCH", i + 1);
            if (i < primaries) {
                node.invoke(
                        "CLUSTER",
                        "ADDSLOTSRANGE",
                        i * HashSlots.COUNT / primaries,
                        (i + 1) * HashSlots.COUNT / primaries - 1);
            }
        }
        // MEET between every pair converges faster than gossip.
        for (int i = 0; i < nodes.size(); i++) {
            String busPort =
                    getNodeLines(nodes.get(i))
                            .filter(line -> line.contains("myself"))
                            .findAny()
                            .orElseThrow()
                            .replaceFirst("[^@]*@(\\d+).*", "$1");
            for (AerieServer later : nodes.subList(i + 1, nodes.size())) {
                later.invoke("CLUSTER", "MEET", "127.0.0.1", nodes.get(i).port(), busPort);
            }
        }
        awaitAll(
                "to meet",
                node ->
                        countLines(node, "master") == nodes.size()
                                && node.invoke("CLUSTER", "INFO")
                                        .asText()
                                        .contains("cluster_state:ok"));
    }

    private void attachReplicas(int primaries) throws IOException {
        for (int i = primaries; i < nodes.size(); i++) {
            nodes.get(i).invoke("CLUSTER", "REPLICATE", getNodeId(nodes.get(i % primaries)));
        }
        awaitAll(
                "to replicate",
                node ->
                        countLines(node, "master") == primaries
                                && !node.invoke("INFO", "replication")
                                        .asText()
                                        .contains("master_link_status:down"));
    }

    private static String getNodeId(AerieServer node) {
        return node.invoke("CLUSTER", "MYID").asText();
    }

    private static Stream<String> getNodeLines(AerieServer node) {
        return node.invoke("CLUSTER", "NODES").asText().lines();
    }

    private static long countLines(AerieServer node, String flag) {
        return getNodeLines(node).filter(line -> line.split(" ", 4)[2].contains(flag)).count();
    }

    private void awaitAll(String goal, Predicate<AerieServer> isReady) throws IOException {
        long start = System.nanoTime();
        while (!nodes.stream().allMatch(isReady)) {
            if (System.nanoTime() - start > READY_TIMEOUT.toNanos()) {
                throw new IOException(
                        "The nodes failed " + goal + " within " + READY_TIMEOUT.toSeconds() + " s");
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
    }
}
