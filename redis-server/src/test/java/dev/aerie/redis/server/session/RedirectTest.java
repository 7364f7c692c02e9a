package dev.aerie.redis.server.session;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import org.junit.jupiter.api.Test;

/** CLIENT CAPA redirect, on a standalone primary and its replica. */
class RedirectTest extends ServerTest {
    @Test
    void aPrimaryRedirectsNothing() {
        client.send("CLIENT CAPA redirect future-feature").expectOk().send("SET k v").expectOk();
    }

    @Test
    void aReplicaRedirectsOnlyClientsWithTheCapability() {
        try (var replica = TestServer.start(clock, "replicaof 127.0.0.1 " + server.port())) {
            String redirection = "REDIRECT 127.0.0.1:" + server.port();
            Client reader = replica.connect().run("CLIENT CAPA future-feature");
            reader.send("GET k").expectNull().send("SET k v").expectErrorStarting("READONLY");
            reader.send("READONLY").expectErrorStarting("ERR This instance has cluster support");

            reader.run("CLIENT CAPA REDIRECT", "PING");
            reader.send("GET k").expectError(redirection).send("SET k v").expectError(redirection);
            reader.run("READONLY")
                    .send("GET k")
                    .expectNull()
                    .send("DEL k")
                    .expectError(redirection);
            reader.run("READWRITE").send("GET k").expectError(redirection);
        }
    }

    @Test
    void aTransactionThatWasQueuedBeforeTheDemotionIsRedirected() {
        try (var demoted = TestServer.start(clock)) {
            Client writer = demoted.connect().run("CLIENT CAPA redirect", "MULTI", "SET k v");
            demoted.connect().run("REPLICAOF 127.0.0.1 " + server.port());
            writer.send("EXEC").expectError("REDIRECT 127.0.0.1:" + server.port());
            writer.send("EXEC").expectError("ERR EXEC without MULTI");
        }
    }
}
