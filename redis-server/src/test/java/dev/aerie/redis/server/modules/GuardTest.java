package dev.aerie.redis.server.modules;

import static dev.aerie.redis.api.Flag.READONLY;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ListValue;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.Type;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The guards that contain a module's programming errors. */
class GuardTest extends ModuleTest {
    @Test
    void cursorIsInvalidatedOnlyByAWriteToItsOwnKey() {
        startTrying(
                (call, db, reply) -> {
                    var walked = db.forRead(call.arg(1), Type.SET);
                    var written = db.forWrite(call.arg(2), Type.SET);
                    if (call.is(3, "SCAN")) {
                        walked.scan(0, 100, written::remove);
                    } else {
                        for (var cursor = walked.members(); cursor.next(); ) {
                            written.remove(cursor.member());
                        }
                    }
                    reply.ok();
                },
                WRITE);
        for (String walk : List.of("SCAN", "CURSOR")) {
            client.run("SADD a x y z", "SADD b x y z").send("TRY a b " + walk).expectOk();
            client.send("TRY a a " + walk).expectError(INTERNAL_ERROR).send("SCARD a").expect(2);
        }
    }

    @Test
    void filteredCursorEndsWhenTheOtherSetChanges() {
        startTrying(
                (call, db, reply) -> {
                    var other = db.forWrite(call.arg(2), Type.SET);
                    for (var cursor = db.forRead(call.arg(1), Type.SET).filterMembers(other, true);
                            cursor.next(); ) {
                        other.remove(cursor.member());
                    }
                    reply.ok();
                },
                WRITE);
        client.run("SADD a x y z", "SADD b x y z")
                .send("TRY a b")
                .expectError(INTERNAL_ERROR)
                .send("SCARD b")
                .expect(2);
    }

    @Test
    void valueIsSentOnlyToTheReplyOfTheCall() {
        var foreignReply =
                (Reply)
                        Proxy.newProxyInstance(
                                getClass().getClassLoader(),
                                new Class<?>[] {Reply.class},
                                (_, _, _) -> null);
        startTrying(
                (call, db, reply) -> {
                    reply.array(2);
                    db.forRead(call.arg(1), Type.SET)
                            .sendAll(call.is(2, "OWN") ? reply : foreignReply);
                },
                WRITE);
        client.run("SADD a x y")
                .send("TRY a OWN")
                .expectArray("x", "y")
                .send("TRY a FOREIGN")
                .expectError(INTERNAL_ERROR);
    }

    @Test
    void handleOfAnyTypeCanBeUsedAsItsOwn() {
        startTrying(
                (call, db, reply) -> {
                    var value = db.forWrite(call.arg(1), Type.ANY);
                    if (value.type() == Type.STRING) {
                        reply.bulk(value.as(Type.STRING));
                    } else {
                        var set = value.as(Type.SET);
                        set.add(Bytes.of("a"));
                        set.add(Bytes.of("b"));
                        reply.integer(set.size());
                    }
                },
                WRITE);
        client.run("SET string text").send("TRY string").expect("text").send("TRY set").expect(2);
    }

    @Test
    void malformedReplyIsOneError() {
        List<Handler> mistakes =
                List.of(
                        (_, _, _) -> {},
                        (_, _, reply) -> reply.array(1),
                        (_, _, reply) -> reply.array(-1),
                        (_, _, reply) -> reply.begin(),
                        (_, _, reply) -> reply.endArray(0),
                        (_, _, reply) -> reply.bigNumber(Bytes.of("1\r\n+OK")),
                        (_, _, reply) -> {
                            reply.ok();
                            reply.ok();
                        },
                        (_, _, reply) -> {
                            reply.map(1);
                            reply.ok();
                        },
                        (_, _, reply) -> {
                            reply.begin();
                            reply.ok();
                            reply.endArray(2);
                        },
                        (_, _, reply) -> {
                            reply.begin();
                            reply.array(2);
                            reply.endArray(1);
                        },
                        (_, _, reply) -> {
                            reply.array(2);
                            throw new UnknownError();
                        },
                        (_, _, _) -> {
                            throw new Error("neither an exception nor the JVM's");
                        },
                        (call, _, reply) -> {
                            call.block(Type.LIST, 1, 1, 0);
                            reply.ok();
                        },
                        (call, _, _) -> {
                            call.block(Type.LIST, 1, 1, 0);
                            throw new ArithmeticException();
                        },
                        (call, db, _) -> db.forWrite(call.arg(1), Type.STRING).setLong(1));
        startTrying(
                (call, db, reply) -> mistakes.get(call.asInt(2)).handle(call, db, reply), READONLY);
        for (int i = 0; i < mistakes.size(); i++) {
            client.sendRaw("TRY k " + i + "\r\nPING\r\n")
                    .expectError(INTERNAL_ERROR)
                    .expect("PONG");
        }
        client.send("DBSIZE").expect(0);
        assertThat(server.getInfoField("blocked_clients")).isEqualTo("0");
    }

    @Test
    void nestedAggregatesPass() {
        startTrying((_, _, reply) -> {
            reply.array(2);
            reply.begin();
            reply.bulk("field");
            reply.begin();
            reply.array(1);
            reply.integer(1);
            reply.endArray(1);
            reply.endMap(1);
            reply.ok();
        });
        client.send("TRY k").expectArray(list("field", list(list(1))), "OK");
    }

    @Test
    void objectRetainedAfterItsCallThrows() {
        List<Runnable> uses = new ArrayList<>();
        startTrying(
                (call, db, reply) -> {
                    if (uses.isEmpty()) {
                        var hash = db.forWrite(call.arg(1), Type.HASH);
                        var fields = hash.fields();
                        var effect = call.propagate("DEL");
                        var other = db.database(1);
                        uses.addAll(
                                List.of(
                                        call::count,
                                        db::size,
                                        reply::ok,
                                        hash::size,
                                        hash::delete,
                                        fields::next,
                                        () -> effect.add(1),
                                        other::size));
                    } else {
                        db.forWrite(
                                call.arg(1),
                                Type.HASH); // the store reuses the kept handle for this
                        uses.get(call.asInt(2)).run();
                    }
                    reply.ok();
                },
                WRITE);
        client.run("HSET a f v", "HSET b f v", "TRY a");
        for (int i = 0; i < uses.size(); i++) {
            client.send("TRY b " + i).expectError(INTERNAL_ERROR);
        }
        client.send("EXISTS a b").expect(2);
    }

    @Test
    void aClosedHandleNeverReachesTheKeyThatIsOpenedNext() {
        startTrying(
                (call, db, reply) -> {
                    var first = db.forWrite(call.arg(1), Type.STRING);
                    first.close();
                    var second = db.forWrite(call.arg(2), Type.STRING);
                    first.close();
                    second.setLong(2);
                    first.setLong(1);
                    reply.ok();
                },
                WRITE);
        client.send("TRY a b").expectError(INTERNAL_ERROR);
        client.send("MGET a b").expectArray(null, "2");
    }

    @Test
    void bytesOfEveryTypeMayBeKept() {
        List<ByteSource> kept = new ArrayList<>();
        startTrying(
                (call, db, reply) -> {
                    if (kept.isEmpty()) {
                        kept.add(call.arg(1));
                        kept.add(db.forRead(call.arg(1), Type.STRING).range(1, 2));
                        kept.add(db.forRead(Bytes.of("list"), Type.LIST).peek(ListValue.End.LEFT));
                        db.forRead(Bytes.of("set"), Type.SET).scan(0, 10, kept::add);
                        db.forRead(Bytes.of("hash"), Type.HASH)
                                .scan(0, 10, (_, value) -> kept.add(value));
                        db.forRead(Bytes.of("zset"), Type.SORTED_SET)
                                .scan(0, 10, (member, _) -> kept.add(member));
                        var stream = db.forRead(Bytes.of("stream"), Type.STREAM);
                        kept.add(stream.find(StreamId.of(1, 1)).nextText());
                        stream.groups().forEach(group -> kept.add(group.name()));
                        db.forWrite(Bytes.of("set"), Type.SET)
                                .moveTo(db.forWrite(Bytes.of("moved"), Type.ANY));
                    }
                    reply.array(kept.size());
                    kept.forEach(reply::bulk);
                },
                WRITE);
        client.run(
                "SET text abcd",
                "RPUSH list l",
                "SADD set s1 s2",
                "HSET hash f h",
                "ZADD zset 1 z",
                "XADD stream 1-1 x y",
                "XGROUP CREATE stream g 0",
                "TRY text");
        client.send("EXISTS set moved moved").expect(2);
        client.run("FLUSHALL", "MSET other values that reuse the memory");
        client.send("TRY else").expectArray("text", "bc", "l", "s1", "s2", "h", "z", "x", "g");
    }
}
