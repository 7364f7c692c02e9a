package dev.aerie.redis.server.stats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;

class CommandLogTest extends ServerTest {
    @Test
    void logsRequestsAndRepliesOfAMegabyteByDefault() {
        client.run("SET small v").send("SET large", "x".repeat(1 << 20)).expectOk();
        client.run("GET small", "GET large");

        Frame requests = client.call("COMMANDLOG GET -1 large-request");
        Frame replies = client.call("COMMANDLOG GET 5 LARGE-REPLY");

        assertThat(requests.items()).hasSize(1);
        assertThat(requests.item(0).items()).hasSize(6);
        assertThat(requests.item(0).item(2).asLong()).isEqualTo((1 << 20) + 36);
        assertThat(requests.item(0).item(3).texts())
                .containsExactly("SET", "large", "x".repeat(128) + "... (1048448 more bytes)");
        assertThat(replies.items()).hasSize(1);
        assertThat(replies.item(0).item(2).asLong()).isEqualTo((1 << 20) + 12);
        assertThat(replies.item(0).item(3).texts()).containsExactly("GET", "large");
    }

    @Test
    void eachLogHasItsOwnThresholdAndLength() {
        client.run(
                "CONFIG SET commandlog-request-larger-than 1kb commandlog-large-request-max-len 2 commandlog-reply-larger-than -1");
        client.run("ECHO " + "x".repeat(1_001));
        client.send("COMMANDLOG LEN large-request").expect(1).run("ECHO " + "x".repeat(1_000));
        client.send("COMMANDLOG LEN large-request").expect(1);
        client.run("ECHO " + "x".repeat(2_000), "ECHO " + "x".repeat(2_000));

        client.send("COMMANDLOG LEN large-request")
                .expect(2)
                .send("COMMANDLOG LEN large-reply")
                .expect(0);
        client.send("COMMANDLOG RESET large-request")
                .expectOk()
                .send("COMMANDLOG LEN large-request")
                .expect(0);
    }

    @Test
    void theSlowTypeIsTheSlowLog() {
        client.run("CONFIG SET commandlog-execution-slower-than 0", "ECHO a");

        assertThat(client.call("COMMANDLOG GET 1 slow").item(0).item(3).texts())
                .containsExactly("ECHO", "a");
        client.run("CONFIG SET slowlog-log-slower-than -1", "COMMANDLOG RESET slow")
                .send("SLOWLOG LEN")
                .expect(0);
    }

    @Test
    void aLargeRequestShowsNoPassword() {
        client.run("CONFIG SET commandlog-request-larger-than 0").call("AUTH secret");

        assertThat(client.call("COMMANDLOG GET -1 large-request").toString())
                .doesNotContain("secret")
                .contains("(redacted)");
    }

    @Test
    void rejectsInvalidArguments() {
        client.send("COMMANDLOG LEN fast")
                .expectError(
                        "ERR type should be one of the following: slow, large-request, large-reply");
        client.send("COMMANDLOG GET -2 slow")
                .expectError("ERR count should be greater than or equal to -1");
    }
}
