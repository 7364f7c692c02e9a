package dev.aerie.redis.server.access;

import static dev.aerie.redis.api.Flag.NO_AUTH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import org.junit.jupiter.api.Test;

class AuthenticationTest extends ServerTest {
    private static final String NO_AUTH = "NOAUTH Authentication required.";
    private static final String WRONG =
            "WRONGPASS invalid username-password pair or user is disabled.";

    @Test
    void whoamiReturnsTheAuthenticatedUser() {
        client.send("ACL WHOAMI").expect("default");
        client.run("ACL SETUSER ann on >secret +@all", "AUTH ann secret");
        client.send("ACL WHOAMI").expect("ann");
    }

    @Test
    void requirepassStopsNewClientsUntilTheyLogIn() {
        client.send("AUTH secret").expectErrorStarting("ERR AUTH <password> called without");
        client.run("CONFIG SET requirepass secret", "PING");
        Client other = server.connect();
        other.send("GET a").expectError(NO_AUTH);
        other.send("AUTH Secret").expectError(WRONG);
        other.send("AUTH nobody secret").expectError(WRONG);
        other.send("AUTH secret").expectOk();
        other.send("AUTH wrong").expectError(WRONG);
        other.send("GET a").expectNull();
        other.run("RESET").send("GET a").expectError(NO_AUTH);
        other.run("HELLO 2 AUTH default secret").send("GET a").expectNull();
        assertThat(client.call("INFO stats").text()).contains("acl_access_denied_auth:3\r\n");
    }

    @Test
    void aClientThatNeverLoggedInFollowsThePassword() {
        client.run("CONFIG SET requirepass secret");
        Client other = server.connect();
        other.send("PING").expectError(NO_AUTH);
        client.run("CONFIG SET requirepass ''");
        other.send("PING").expect("PONG");
        client.run("ACL SETUSER default off");
        other.send("PING").expectError(NO_AUTH);
        other.send("AUTH default any").expectError(WRONG);
    }

    @Test
    void deletingAUserClosesItsClientsAndEndsItsTransaction() {
        client.run("ACL SETUSER ann on >one >two ~* +@all");
        Client idle = server.connect().run("AUTH ann one");
        Client active = server.connect().run("AUTH ann two", "MULTI", "ACL DELUSER ann", "SET a 1");
        active.send("EXEC").expectRaw("*2\r\n:1\r\n").expectClosed();
        Frame denial = client.call("ACL LOG").item(0);
        assertThat(denial.field("username").text()).isEqualTo("(unpriv)");
        assertThat(denial.field("object").text()).isEqualTo("set");
        idle.expectClosed();
        client.send("EXISTS a").expect(0);
    }

    @Test
    void passwordsReachNeitherTheSlowLogNorAMonitor() {
        Client monitor = server.connect().run("MONITOR");
        client.run(
                "CONFIG SET slowlog-log-slower-than 0",
                "ACL SETUSER ann on >hunter2 +@all",
                "CONFIG SET requirepass hunter2",
                "ACL DRYRUN ann AUTH hunter2",
                "HELLO 2 AUTH ann hunter2",
                "MULTI",
                "AUTH hunter2",
                "EXEC");
        client.send("AUTH hunter2 hunter2 hunter2").expectSyntaxError();
        assertThat(client.call("SLOWLOG GET -1").toString())
                .contains("(redacted)")
                .doesNotContain("hunter2");
        client.run("ECHO end");
        String line;
        do {
            line = monitor.read().text();
            assertThat(line).doesNotContain("hunter2");
        } while (!line.endsWith("\"end\""));
    }

    @Test
    void clientKillFiltersByUser() {
        client.run("ACL SETUSER ann on nopass");
        Client ann = server.connect().run("AUTH ann any");
        client.send("CLIENT KILL USER bob").expectError("ERR No such user 'bob'");
        client.send("CLIENT KILL USER ann").expect(1);
        ann.expectClosed();
    }

    @Test
    void genpassRoundsUpToWholeDigits() {
        assertThat(client.call("ACL GENPASS").text())
                .matches("[0-9a-f]{64}")
                .isNotEqualTo(client.call("ACL GENPASS").text());
        assertThat(client.call("ACL GENPASS 9").text()).hasSize(3);
        client.send("ACL GENPASS 4097").expectErrorStarting("ERR ACL GENPASS argument must be");
    }

    @Test
    void aRenamedCommandKeepsItsRules() {
        try (var renamed =
                TestServer.start(
                        clock,
                        "rename-command GET fetch",
                        "rename-command FLUSHALL ''",
                        "user ann on nopass ~* +@all -get")) {
            Client user = renamed.connect();
            user.send("GET a").expectErrorStarting("ERR unknown command 'GET'");
            user.send("FLUSHALL").expectErrorStarting("ERR unknown command");
            user.send("FETCH a").expectNull();
            user.run("AUTH ann any").send("FETCH a").expectErrorStarting("NOPERM");
        }
        assertThatThrownBy(() -> TestServer.start(clock, "rename-command GET set"))
                .hasMessageContaining("Target command name already exists");
        assertThatThrownBy(() -> TestServer.start(clock, "rename-command nothing x"))
                .hasMessageContaining("No such command in rename-command");
    }

    @Test
    void aNameBeyondAsciiIsListedAndKilledAsItIsSpelled() {
        client.run("ACL SETUSER zoë on nopass +@all");
        Client user = server.connect().run("AUTH zoë any");
        assertThat(client.call("CLIENT LIST").text()).contains(" user=zoë ");
        client.send("CLIENT KILL USER zoë").expect(1);
        user.expectClosed();
    }
}
