package dev.aerie.fuzz.targets;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.MemorySocket;
import dev.aerie.fuzz.harness.Target;
import java.io.IOException;
import java.util.Collections;
import java.util.List;

/** A script with its first line of flags, and the reply that is made of its result. */
final class ScriptTarget implements Target {
    /** A script cannot call the one unsafe command, and can be killed since it cannot write. */
    private final InMemoryServer server = new InMemoryServer("busy-reply-threshold 1", "eval_ro");

    ScriptTarget() throws IOException {}

    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds("script");
    }

    @Override
    public boolean runsPrograms() {
        return true;
    }

    @Override
    public boolean run(byte[] input) {
        server.call("SCRIPT", "FLUSH");
        server.call("HSET", "k", "a", 1);
        String request =
                "*5\r\n$7\r\nEVAL_RO\r\n$%d\r\n%s\r\n$1\r\n1\r\n$1\r\nk\r\n$1\r\na\r\n"
                        .formatted(input.length, Inputs.text(input));
        MemorySocket client =
                server.connect(InMemoryServer.PORT)
                        .send(List.of(Inputs.bytes(request + "HELLO 3\r\n" + request)));
        MemorySocket killer =
                server.connect(InMemoryServer.PORT)
                        .send(Collections.nCopies(8, Inputs.bytes("SCRIPT KILL\r\n")));
        server.runUntilIdle();
        client.shutdownOutput();
        killer.shutdownOutput();
        DatasetExerciser.checkForLeaks(server);
        return ReplyValidator.countNonErrorReplies(client.getReceivedBytes()) > 1;
    }
}
