package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.host.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** An ACL file is loaded whole or not at all, and its users can be saved and loaded again. */
final class AclTarget implements Target {
    private final Path file = Files.createTempFile("users", ".acl");
    private final InMemoryServer server = new InMemoryServer("aclfile '" + file + "'", "acl");

    AclTarget() throws IOException {}

    @Override
    public List<byte[]> seeds() throws IOException {
        return Inputs.seeds("acl");
    }

    @Override
    public boolean run(byte[] input) throws IOException {
        server.runUntilIdle();
        Result before = server.call("ACL", "LIST");
        Files.write(file, input);
        if (!server.accepts("ACL", "LOAD")) {
            checkEqual(before, server.call("ACL", "LIST"), "A rejected file has changed the users");
            return false;
        }
        Result users = server.call("ACL", "LIST");
        for (Result user : server.call("ACL", "USERS").asList()) {
            server.call("ACL", "GETUSER", user.asBytes());
            server.call("ACL", "DRYRUN", user.asBytes(), "COPY", "key", "other");
            server.call("ACL", "DRYRUN", user.asBytes(), "PSUBSCRIBE", "news*");
            server.call("ACL", "DRYRUN", user.asBytes(), "SELECT", 1);
        }
        if (server.accepts("ACL", "SAVE")) {
            server.call("ACL", "LOAD");
            checkEqual(users, server.call("ACL", "LIST"), "Saving changes the users");
        }
        return true;
    }
}
