package dev.aerie.redis.server.modules;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.host.Authenticator.Decision;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Polling;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AuthenticatorTest extends ModuleTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);
    private final CompletableFuture<Decision> pendingDecision = new CompletableFuture<>();
    private Client admin;

    @BeforeEach
    void startServer() {
        start(
                registrar -> {
                    registrar.addAuthenticator(
                            (_, _, password) ->
                                    switch (password.toString()) {
                                        case "slow-token" -> pendingDecision;
                                        case "revoked" -> completedFuture(Decision.DENY);
                                        case "crash" ->
                                                throw new IllegalStateException("test failure");
                                        default -> completedFuture(Decision.ABSTAIN);
                                    },
                            TIMEOUT);
                    registrar.addAuthenticator(
                            (_, userName, password) ->
                                    completedFuture(
                                            password.toString().endsWith("token")
                                                    ? new Decision.Allow(
                                                            userName.toString()
                                                                    .replace("default", "ann"))
                                                    : Decision.ABSTAIN),
                            TIMEOUT);
                },
                "requirepass secret",
                "slowlog-log-slower-than 0",
                "user ann on >own >revoked >crash ~* +@all",
                "user bob off ~* +@all");
        admin = server.connect().run("AUTH secret");
    }

    @Test
    void allowsDeniesOrDefersToThePasswords() {
        client.send("AUTH ann revoked").expectErrorStarting("WRONGPASS");
        client.send("AUTH ann crash").expectErrorStarting("WRONGPASS");
        client.send("AUTH ann wrong").expectErrorStarting("WRONGPASS");
        client.send("AUTH bob token").expectErrorStarting("WRONGPASS");
        client.send("AUTH missing token").expectErrorStarting("WRONGPASS");
        client.send("GET k").expectErrorStarting("NOAUTH");
        client.run("AUTH token").send("ACL WHOAMI").expect("ann");
        server.connect().run("AUTH ann own").send("ACL WHOAMI").expect("ann");
        assertThat(admin.call("INFO stats").text()).contains("acl_access_denied_auth:5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"AUTH ann slow-token", "HELLO 2 AUTH ann slow-token"})
    void pendingDecisionBlocksOnlyItsClient(String command) {
        client.send(command).send("ACL WHOAMI");
        awaitBlockedClient();
        pendingDecision.complete(Decision.ABSTAIN);

        assertThat(client.read().isError()).isFalse();
        client.expect("ann");
    }

    @Test
    void timeoutFailsTheLoginAndHidesThePassword() {
        client.send("AUTH ann slow-token");
        awaitBlockedClient();
        clock.advanceMillis(TIMEOUT.toMillis() + 1);
        client.expectError("ERR authentication timed out");
        pendingDecision.complete(new Decision.Allow("ann"));

        client.send("GET k").expectErrorStarting("NOAUTH");
        assertThat(
                        admin.call("SLOWLOG GET -1").items().stream()
                                .flatMap(entry -> entry.items().get(3).texts().stream()))
                .contains("AUTH")
                .doesNotContain("slow-token");
    }

    @Test
    void pendingDecisionFailsInsideATransaction() {
        admin.run("MULTI", "AUTH ann slow-token");
        assertThat(admin.call("EXEC").items().getFirst().text())
                .startsWith("ERR asynchronous authentication");
        admin.send("ACL WHOAMI").expect("default");
    }

    private void awaitBlockedClient() {
        Polling.waitUntil(
                "the client is blocked",
                () -> admin.call("INFO clients").text().contains("\nblocked_clients:1"));
    }
}
