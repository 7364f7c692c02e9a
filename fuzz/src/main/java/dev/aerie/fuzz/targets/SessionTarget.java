package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.MemorySocket;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.core.client.ClientRegistry;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** All that one client sends, in reads as the input's parts say. */
final class SessionTarget implements Target {
    private final InMemoryServer server = new InMemoryServer(Samples.SMALL_LIMITS);

    SessionTarget() throws IOException {}

    @Override
    public List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>(Inputs.seeds("resp"));
        seeds.addAll(Inputs.seeds("values"));
        seeds.addAll(Inputs.seeds("session"));
        return seeds;
    }

    @Override
    public boolean run(byte[] input) {
        MemorySocket client = server.connect(InMemoryServer.PORT).send(Inputs.split(input));
        server.runUntilIdle();
        byte[] replies = client.getReceivedBytes();
        client.shutdownOutput();
        server.runUntilIdle();
        checkEqual(
                0,
                server.getService(ClientRegistry.class).count(),
                "A client has outlived its socket");
        DatasetExerciser.exercise(server);
        server.call("FUNCTION", "FLUSH");
        DatasetExerciser.checkForLeaks(server);
        return ReplyValidator.countNonErrorReplies(replies) > 0;
    }
}
