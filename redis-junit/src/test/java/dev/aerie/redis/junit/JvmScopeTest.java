package dev.aerie.redis.junit;

import static dev.aerie.redis.server.ResultType.LONG;
import static dev.aerie.redis.server.ResultType.TEXT;
import static dev.aerie.redis.server.ResultType.listOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.server.AerieClient;
import dev.aerie.redis.server.AerieServer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Two classes register the shared extension, and the enclosing class does not. */
class JvmScopeTest {
    private static final List<AerieServer> servers = new ArrayList<>();
    private static final List<AerieClient> clients = new ArrayList<>();

    @AfterAll
    static void assertOneServerOutlivedBothClasses() {
        assertThat(servers).hasSize(2).containsOnly(servers.getFirst());
        assertThat(servers.getFirst().isRunning()).isTrue();
        assertThat(clients).hasSize(2).noneMatch(AerieClient::isOpen);
    }

    abstract static class SharedServerTests {
        @RegisterExtension static final AerieExtension AERIE = AerieExtension.shared();

        @BeforeAll
        static void addUserToCleanServer(AerieClient client) {
            assertThat(client.call(LONG, "DBSIZE")).isZero();
            assertThat(client.call(listOf(TEXT), "ACL", "USERS")).containsExactly("default");
            client.call("ACL", "SETUSER", "ann");
        }

        @Test
        void theStateOfBeforeAllIsKeptWithinTheClass(AerieServer server, AerieClient client) {
            servers.add(server);
            clients.add(client);
            assertThat(client.call(listOf(TEXT), "ACL", "USERS")).contains("ann");
            client.call("SET", "leftover", 1);
        }
    }

    @Nested
    class First extends SharedServerTests {}

    @Nested
    class Second extends SharedServerTests {}
}
