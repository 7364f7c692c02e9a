package dev.aerie.fuzz.targets;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.MemorySocket;
import dev.aerie.fuzz.harness.Target;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** All that a primary sends: its answers, its snapshot and its stream, in the input's parts. */
final class ReplicaTarget implements Target {
    private static final String HANDSHAKE_REPLIES = "+OK\r\n+OK\r\n-ERR unknown\r\n";
    private static final String ID = "a".repeat(40);

    @Override
    public List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>(Inputs.seeds("replica"));
        List<byte[]> files = Inputs.seeds("rdb");
        for (byte[] commands : Inputs.seeds("writes")) {
            String file = Inputs.text(files.get(seeds.size() % files.size()));
            String snapshot =
                    seeds.size() % 2 == 0
                            ? "$EOF:" + ID + "\r\n" + file + ID
                            : "\n$" + file.length() + "\r\n" + file;
            seeds.add(
                    Inputs.join(
                            Inputs.bytes(HANDSHAKE_REPLIES + "+FULLRESYNC " + ID + " 7\r\n"),
                            Inputs.bytes(snapshot),
                            Samples.asRequests(commands)));
        }
        return seeds;
    }

    @Override
    public boolean run(byte[] input) throws IOException {
        try (var server = new InMemoryServer("replicaof 127.0.0.1 7001\nreplica-read-only no")) {
            server.runUntil(() -> !server.getOutboundSockets().isEmpty());
            MemorySocket primary = server.getOutboundSockets().getFirst().send(Inputs.split(input));
            server.runUntilIdle();
            server.advanceTime(Duration.ofSeconds(1));
            boolean synced =
                    server.call("INFO", "replication").asText().contains("master_link_status:up");
            server.call("ROLE");
            primary.shutdownOutput();
            server.runUntilIdle();
            DatasetExerciser.checkForLeaks(server);
            return synced;
        }
    }
}
