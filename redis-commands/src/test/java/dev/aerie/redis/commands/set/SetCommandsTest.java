package dev.aerie.redis.commands.set;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SetCommandsTest extends ServerTest {
    @Test
    void missingOperandIsEmptyWhileTheResultIsBuilt() {
        client.run("SADD a x y z").send("SDIFFSTORE result a missing").expect(3);
        client.send("SUNIONCARD 7 missing a m1 m2 m3 m4 m5").expect(3);
        client.send("SDIFFSTORE a a missing a").expect(0);
    }

    @Test
    void intersectionAndDifferenceAreExactForEveryPairOfEncodings() {
        var random = new SplittableRandom(1);
        var sets = new ArrayList<Set<String>>();
        for (int size : new int[] {3, 100, 400, 900}) {
            for (boolean hasText : new boolean[] {false, true}) {
                Set<String> members =
                        random.ints(size, -300, 1_500)
                                .mapToObj(i ->
                                        hasText && i % 3 == 0
                                                ? "m" + i
                                                : "" + i * (i < 1_200 ? 1L : 1L << 33))
                                .collect(Collectors.toSet());
                client.run("SADD s" + sets.size() + " " + String.join(" ", members));
                sets.add(members);
            }
        }
        for (int i = 0; i < sets.size(); i++) {
            for (int j = 0; j < sets.size(); j++) {
                var isCommon =
                        sets.get(i).stream()
                                .collect(Collectors.partitioningBy(sets.get(j)::contains));
                assertThat(client.call("SINTER s" + i + " s" + j).texts())
                        .containsExactlyInAnyOrderElementsOf(isCommon.get(true));
                assertThat(client.call("SDIFF s" + i + " s" + j).texts())
                        .containsExactlyInAnyOrderElementsOf(isCommon.get(false));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {60, 6_000})
    void cardinalitiesOfListpacksAndOfHashTablesAreExact(int size) {
        client.run(
                "SADD even "
                        + IntStream.range(0, size)
                                .mapToObj(i -> "m" + 2 * i)
                                .collect(Collectors.joining(" ")));
        client.run(
                "SADD thirds "
                        + IntStream.range(0, size / 2)
                                .mapToObj(i -> "m" + 3 * i)
                                .collect(Collectors.joining(" ")));
        client.send("SINTERCARD 2 even thirds").expect(size / 4);
        client.send("SINTERCARD 2 even even").expect(size);
        client.send("SDIFFCARD 2 even thirds").expect(size - size / 4);
        client.send("SDIFFCARD 2 thirds even").expect(size / 4);
        client.send("SUNIONCARD 2 thirds even").expect(size + size / 4);
    }

    @Test
    void smallSetsAreReturnedInRedisOrder() {
        client.run("SADD s 70000 -3 5000000000 2");
        client.send("SMEMBERS s").expectArray("-3", "2", "70000", "5000000000");
        client.run("SADD s b 1");
        client.send("SMEMBERS s").expectArray("-3", "2", "70000", "5000000000", "b", "1");
        client.send("OBJECT ENCODING s").expect("listpack");
    }

    @Test
    void storeMayOverwriteASourceAndClearsItsTtl() {
        client.run("SADD a 1 2 3", "SADD b 2 3 4", "EXPIRE a 100");
        client.send("SINTERSTORE a a b").expect(2);
        client.send("SMEMBERS a").expectSet("2", "3");
        client.send("TTL a").expect(-1);
        client.send("SDIFFSTORE a a b").expect(0);
        client.send("EXISTS a").expect(0);
    }

    @Test
    void approximateUnionCardinalityEqualsPfcount() {
        client.send("SADD a", IntStream.range(0, 15_000).boxed().toArray()).expect(15_000);
        client.send("SADD b", IntStream.range(10_000, 20_000).boxed().toArray()).expect(10_000);
        client.send("SUNIONCARD 2 a b").expect(20_000);
        client.send("SUNIONCARD 2 a b APPROX").expect(19_891);
        client.send("SUNIONCARD 2 a b APPROX LIMIT 19900").expect(19_891);
        client.send("SUNIONCARD 2 a b APPROX LIMIT 16000").expect(16_000);
    }

    @Test
    void rejectedSmoveChangesNothing() {
        client.run("SADD a x", "SET b text");
        client.send("SMOVE a b x").expectWrongType();
        client.send("SMEMBERS a").expectSet("x");
    }

    @Test
    void spopReturnsEveryMemberOnce() {
        Object[] members = IntStream.range(0, 3000).mapToObj(i -> "m" + i).toArray();
        client.send("SADD s", members).expect(3000);
        var popped = new ArrayList<Object>(client.call("SPOP s 2500").texts());
        popped.add(client.call("SPOP s").text());
        popped.addAll(client.call("SPOP s 500").texts());
        assertThat(popped).hasSize(3000);
        assertThat(new HashSet<>(popped)).isEqualTo(Set.of(members));
        client.send("EXISTS s").expect(0);
    }

    @Test
    void hugeSrandmemberReplyStopsAtTheOutputBufferLimit() {
        client.run("SADD s member", "CONFIG SET client-output-buffer-limit 'normal 1mb 0 0'");
        server.connect().send("SRANDMEMBER s -50000000").expectClosed();
        client.send("SCARD s").expect(1);
    }

    @Test
    void keyspaceEventsArePublishedInOrder() {
        Client subscriber = server.connect().run("PSUBSCRIBE __keyevent@0__:*");
        client.run("CONFIG SET notify-keyspace-events EA", "SADD a x", "SADD a x", "SREM a y");
        client.run("SMOVE a b x", "SUNIONSTORE c b", "SINTERSTORE c none", "SPOP b 2");
        for (String event :
                List.of(
                        "sadd a",
                        "srem a",
                        "del a",
                        "sadd b",
                        "sunionstore c",
                        "del c",
                        "spop b",
                        "del b")) {
            List<String> message = subscriber.read().texts();
            assertThat(message.get(2) + " " + message.get(3)).isEqualTo("__keyevent@0__:" + event);
        }
    }
}
