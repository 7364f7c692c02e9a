package dev.aerie.redis.server.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class PermissionsTest extends ServerTest {
    @Test
    void onlyTheLastDestinationOfGeoradiusIsCheckedAndWritten() {
        client.run("GEOADD geo 1 1 m", "ACL SETUSER geo on nopass +@all ~geo ~allowed");
        Client user = server.connect().run("AUTH geo x");
        user.send("GEORADIUS geo 1 1 1 km STORE allowed STOREDIST denied")
                .expectErrorStarting("NOPERM");
        user.send("GEORADIUS geo 1 1 1 km STORE denied STOREDIST allowed").expect(1);
        client.send("EXISTS denied").expect(0);
    }

    private static final String NO_KEY = "NOPERM No permissions to access a key";

    private Client connectWithRules(String rules) {
        client.run("ACL SETUSER ann on nopass " + rules);
        return server.connect().run("AUTH ann any");
    }

    private static String formatCommandDenial(String name) {
        return "NOPERM User ann has no permissions to run the '" + name + "' command";
    }

    @Test
    void theLastRuleThatCoversACommandDecides() {
        Client ann = connectWithRules("~* +@string -@write +incr +config -config|set +select|1");
        ann.run("GET a", "INCR a", "CONFIG GET hz", "SELECT 1");
        ann.send("SET a 1").expectError(formatCommandDenial("set"));
        ann.send("CONFIG SET hz 1").expectError(formatCommandDenial("config|set"));
        ann.send("SELECT 2").expectError(formatCommandDenial("select"));
        client.run("ACL SETUSER ann -@connection +set");
        ann.send("SELECT 1").expectError(formatCommandDenial("select"));
        ann.send("SET a 1").expectOk();
    }

    @Test
    void readingAndWritingAreSeparatePermissions() {
        Client ann = connectWithRules("+@all %R~in:* %W~out:*");
        ann.run("GET in:1", "SET out:1 x", "COPY in:1 out:1", "STRLEN out:1");
        for (String rejectedCommand :
                List.of(
                        "SET in:1 x",
                        "GET out:1",
                        "SET out:1 x GET",
                        "MGET in:1 other",
                        "STRLEN other")) {
            ann.send(rejectedCommand).expectError(NO_KEY);
        }
    }

    @Test
    void oneSelectorMustAllowTheWholeCall() {
        Client ann = connectWithRules("+mget ~a (+mget +set ~b)");
        ann.run("MGET a", "MGET b", "SET b 1");
        ann.send("MGET a b").expectError(NO_KEY);
        client.send("ACL DRYRUN ann SET a 1")
                .expect("User ann has no permissions to access the 'a' key");
    }

    @Test
    void sortByPatternNeedsEveryKey() {
        Client ann = connectWithRules("+@all ~list");
        ann.run("RPUSH list 1")
                .send("SORT list GET secret:*")
                .expectErrorStarting("ERR GET option of SORT denied");
        client.run("ACL SETUSER ann %R~*");
        ann.run("SORT list GET secret:*");
    }

    @Test
    void aSubscriberThatLosesAChannelIsClosed() {
        Client news = connectWithRules("+@pubsub &news:* &sport");
        news.send("PSUBSCRIBE news:a*").expectError("NOPERM No permissions to access a channel");
        news.run("PSUBSCRIBE news:*");
        Client sport = server.connect().run("AUTH ann any", "SUBSCRIBE sport");
        client.run("ACL SETUSER ann resetchannels &sp*");
        news.expectClosed();
        client.send("PUBLISH sport goal").expect(1);
        sport.expectPush("message", "sport", "goal");
    }

    @Test
    void aBadRuleChangesNothing() {
        Client ann = connectWithRules("~* +get");
        client.send("ACL SETUSER ann -get +nothing")
                .expectErrorStarting("ERR Error in ACL SETUSER modifier '+nothing'");
        client.send("ACL SETUSER ann -get", "+get|a\nuser").expectErrorStarting("ERR Error in");
        ann.send("GET a").expectNull();
    }

    @Test
    void permissionsAreCheckedAgainByExecAndAfterBlocking() {
        Client queuer = connectWithRules("~* +@all").run("MULTI", "SET a 1");
        Client waiter = server.connect().run("AUTH ann any").send("BLPOP list 0");
        server.awaitBlockedClients(1);
        client.run("ACL SETUSER ann resetkeys", "RPUSH list x");
        waiter.expectError(NO_KEY);
        assertThat(queuer.call("EXEC").item(0).text())
                .endsWith("no permission to touch the specified keys");
        assertThat(client.call("ACL LOG 1").item(0).field("context").text()).isEqualTo("multi");
        client.send("LLEN list").expect(1);
    }

    @Test
    void theLogGroupsLikeRejectionsForAMinute() {
        Client ann = connectWithRules("+get");
        ann.send("GET a").expectError(NO_KEY);
        ann.send("PING").expectError(formatCommandDenial("ping"));
        ann.send("GET a").expectError(NO_KEY);
        Frame latest = client.call("ACL LOG").item(0);
        assertThat(latest.field("count").asLong()).isEqualTo(2);
        assertThat(latest.field("entry-id").asLong()).isZero();
        assertThat(latest.field("object").text()).isEqualTo("a");
        assertThat(latest.field("context").text()).isEqualTo("toplevel");
        assertThat(latest.field("client-info").text()).contains("cmd=get user=ann");

        clock.advance(Duration.ofSeconds(61));
        client.run("CONFIG SET acllog-max-len 2");
        ann.send("GET a").expectError(NO_KEY);
        assertThat(client.call("ACL LOG").items())
                .extracting(entry -> entry.field("entry-id").asLong())
                .containsExactly(2L, 0L);
        assertThat(server.getInfoField("acl_access_denied_key")).isEqualTo("3");
        assertThat(server.getInfoField("acl_access_denied_cmd")).isEqualTo("1");
        client.run("ACL LOG RESET").send("ACL LOG").expectArray();
    }
}
