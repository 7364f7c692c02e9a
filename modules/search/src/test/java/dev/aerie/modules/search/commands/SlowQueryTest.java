package dev.aerie.modules.search.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.Ports;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Queries that take many slices, and what other clients do in between. */
class SlowQueryTest extends SearchTestBase {
    private static final int DOCUMENT_COUNT = 4_000;

    /** It matches the tag t3, after testing every document against many conditions. */
    private static final String SLOW_QUERY =
            "(@tag:{t3} | (" + "-@n:[-2 -1] ".repeat(1_000) + "-common))";

    @BeforeEach
    void createIndex() {
        client.run("FT.CREATE idx SCHEMA n NUMERIC tag TAG text TEXT");
        addDocuments(DOCUMENT_COUNT);
    }

    @Test
    void otherClientsAreServedUntilTheTimeout() {
        Client slow = startEndlessQuery();
        client.send("PING").expect("PONG");
        clock.advanceMillis(501);
        slow.expectError("SEARCH_TIMEOUT Timeout limit was reached");
    }

    @Test
    void returnPolicyGivesPartialResultsWithAWarning() {
        client.run("CONFIG SET search-on-timeout return");
        Client slow = startEndlessQuery();
        clock.advanceMillis(501);
        assertThat(slow.read().items().getLast().items().stream().map(Frame::text))
                .containsExactly("Timeout limit was reached");
    }

    @Test
    void queryEndsWhenItsIndexOrPermissionIsRemoved() {
        Client slow = startEndlessQuery();
        client.run("ACL SETUSER default resetkeys ~other");
        slow.expectErrorStarting("NOPERM");
        client.run("ACL SETUSER default allkeys");
        slow = startEndlessQuery();
        client.run("FLUSHALL");
        slow.expectErrorStarting("SEARCH_INDEX_DROPPED_BG");
    }

    /** Odd keys are deleted or retagged, and their ids go to new keys with another tag. */
    @Test
    void writesBetweenSlicesNeitherHideNorInventMatches() {
        Client slow =
                server.connect()
                        .send(
                                "FT.SEARCH idx",
                                SLOW_QUERY,
                                "DIALECT",
                                2,
                                "RETURN",
                                1,
                                "tag",
                                "LIMIT",
                                0,
                                DOCUMENT_COUNT);
        for (int i = 13; i < DOCUMENT_COUNT; i += 20) {
            client.run(
                    i % 40 == 13 ? "DEL doc:" + i : "HSET doc:" + i + " tag t4",
                    "HSET new:" + i + " tag t5 text common",
                    "HSET doc:" + (i - 10) + " n 0");
        }
        List<Frame> items = slow.read().items();
        List<String> keys = new ArrayList<>();
        for (int i = 1; i < items.size(); i += 2) {
            keys.add(items.get(i).text());
            assertThat(items.get(i + 1).items().get(1).text()).isEqualTo("t3");
        }
        assertThat(keys)
                .doesNotHaveDuplicates()
                .containsAll(
                        IntStream.range(0, DOCUMENT_COUNT / 20)
                                .mapToObj(i -> "doc:" + (i * 20 + 3))
                                .toList());
    }

    @Test
    void transactionRunsAllSlicesAtOnce() {
        client.run("MULTI")
                .send("FT.SEARCH idx", SLOW_QUERY, "DIALECT", 2, "LIMIT", 0, 0)
                .expect("QUEUED");
        client.send("EXEC").expectArray(Client.list(DOCUMENT_COUNT / 10));
    }

    @Test
    void clusterNodeAnswersOnlyWhileItHoldsAllSlots() throws IOException {
        try (var node =
                TestServer.start(
                        clock,
                        "cluster-enabled yes",
                        "cluster-require-full-coverage no",
                        "cluster-port " + Ports.findFreePort())) {
            Client member =
                    node.connect()
                            .run("CLUSTER ADDSLOTSRANGE 0 16383", "FT.CREATE idx SCHEMA n NUMERIC");
            clock.advanceMillis(3_000);
            while (member.call("HSET a n 1").isError()) {
                clock.advanceMillis(100);
            }
            member.run("HSET b n 2")
                    .send("FT.SEARCH idx * SORTBY n")
                    .expectArray(2, "a", Client.list("n", "1"), "b", Client.list("n", "2"));
            member.run("CLUSTER DELSLOTS 7");
            for (String command :
                    List.of(
                            "FT.SEARCH idx *",
                            "FT.TAGVALS idx n",
                            "FT.CREATE other SCHEMA n NUMERIC")) {
                member.send(command).expectErrorStarting("SEARCH_SLOTS_UNAVAIL");
            }
        }
    }

    /** Returns a RESP3 client whose query would take minutes. */
    private Client startEndlessQuery() {
        String query = "~\"common common common common\" ".repeat(10_000);
        Client slow = server.connect().resp3().send("FT.SEARCH idx", query, "DIALECT", 2);
        server.awaitBlockedClients(1);
        return slow;
    }
}
