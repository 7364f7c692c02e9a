package dev.aerie.modules.probabilistic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.CommandArguments;
import dev.aerie.redis.testkit.Connection;
import dev.aerie.redis.testkit.Polling;
import dev.aerie.redis.testkit.differential.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;

/** Fills servers with random values of all types, and compares them. */
final class Datasets {
    private Datasets() {}

    /** Runs random commands of each type in a database of its own. */
    static void runRandomCommands(int port, long seed) {
        var random = new SplittableRandom(seed);
        List<Workload> workloads =
                List.of(
                        Workloads.createBloom(),
                        Workloads.createCuckoo(),
                        Workloads.createCountMin(),
                        Workloads.createTopK(0.9),
                        Workloads.createTDigest());
        try (var connection = new Connection(port)) {
            for (int database = 0; database < workloads.size(); database++) {
                var commands = new ArrayList<>(workloads.get(database).commands(random, 600));
                // A query compresses a t-digest on one server only.
                commands.removeIf(command ->
                        command.getFirst().toString().matches("TDIGEST\\.(?!CREATE|ADD|MERGE).*"));
                commands.addFirst(CommandArguments.split("SELECT " + database));
                connection.write(Connection.encode(commands));
                commands.forEach(_ -> connection.read());
            }
        }
    }

    /**
     * Returns the DUMP payloads of all keys, each as {@code normalizer} returns it after RESTORE.
     */
    static Map<String, Bytes> dumpAll(Client source, Client normalizer) {
        var payloads = new TreeMap<String, Bytes>();
        for (int database = 0; database < 5; database++) {
            for (String key : source.run("SELECT " + database).call("KEYS *").texts()) {
                payloads.put(
                        database + " " + key,
                        restoreAndDump(normalizer, source.call("DUMP", key).bytes()));
            }
        }
        assertThat(payloads).hasSizeGreaterThan(15);
        return payloads;
    }

    /** A t-digest is saved compressed, so further values leave other nodes in a loaded one. */
    static void deleteTDigests(Client client) {
        client.run("SELECT 4", "FLUSHDB");
    }

    static Bytes restoreAndDump(Client client, Bytes payload) {
        Bytes result =
                client.run("SELECT 9")
                        .send("RESTORE temporary 0", payload)
                        .expectOk()
                        .call("DUMP temporary")
                        .bytes();
        client.run("DEL temporary");
        return result;
    }

    static void awaitReplica(Client primary, Client replica, String marker) {
        primary.run("SELECT 8", "SET marker " + marker);
        Polling.waitUntil(
                "the replica has the marker",
                () -> replica.run("SELECT 8").call("GET marker").bytes().equals(Bytes.of(marker)));
    }
}
