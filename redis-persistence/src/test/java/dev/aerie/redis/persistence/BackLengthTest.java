package dev.aerie.redis.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Both forms of a listpack's back-length load in every type, and only the long one is saved. */
@ParameterizedClass
@CsvSource({
    "16378, true, 00ffff",
    "16378, false, 00ffff",
    "2097146, true, 00ffffff",
    "2097146, false, 00ffffff"
})
class BackLengthTest extends ServerTest {
    @Parameter(0)
    int textLength;

    @Parameter(1)
    boolean isShort;

    @Parameter(2)
    String savedBackLengthHex;

    @Override
    protected String[] getSettings() {
        return new String[] {
            "rdbcompression no",
            "hash-max-listpack-value 20000",
            "set-max-listpack-value 20000",
            "zset-max-listpack-value 20000"
        };
    }

    @Test
    void loadsList() {
        restore(new RdbBytes().addHex("12 01 02").addListpack(isShort, "a", createText(), "b"));
        assertSavedBackLength();
        client.send("RPOP k 3").expectArray("b", createText(), "a");
    }

    @Test
    void loadsSet() {
        restore(new RdbBytes().addHex("14").addListpack(isShort, createText(), "b"));
        assertSavedBackLengthIfPacked();
        client.send("SMEMBERS k").expectSet(createText(), "b");
    }

    @Test
    void loadsSortedSet() {
        restore(new RdbBytes().addHex("11").addListpack(isShort, "a", 1, createText(), 2));
        assertSavedBackLengthIfPacked();
        client.send("ZRANGE k 0 -1 REV").expectArray(createText(), "a");
    }

    @Test
    void loadsHash() {
        restore(new RdbBytes().addHex("10").addListpack(isShort, "a", createText(), "b", 1));
        assertSavedBackLengthIfPacked();
        client.send("HMGET k a b").expectArray(createText(), "1");
    }

    @Test
    void loadsHashWithFieldTtls() {
        restore(
                new RdbBytes()
                        .addHex("19 0000000000000000")
                        .addListpack(isShort, "a", createText(), 0, "b", 1, 0));
        client.send("HMGET k a b").expectArray(createText(), "1");
    }

    /** The node holds 1-0, a deleted 2-0, and 3-0 with fields of its own. */
    @Test
    void loadsStream() {
        String text = createText();
        restore(
                new RdbBytes()
                        .addHex("15 01")
                        .addNodeId(1)
                        .addListpack(
                                isShort, 2, 1, 1, "f", 0, 2, 0, 0, text, 4, 3, 1, 0, text, 4, 0, 2,
                                0, 1, text, 7, 6)
                        .addLengths(2, 3, 0, 1, 0, 2, 0, 3, 0));
        assertSavedBackLength();
        client.send("XREVRANGE k + -")
                .expectArray(
                        Client.list("3-0", Client.list(text, "7")),
                        Client.list("1-0", Client.list("f", text)));
    }

    private String createText() {
        return "x".repeat(textLength);
    }

    private void restore(RdbBytes value) {
        client.send("RESTORE k 0", value.toPayload(12)).expectOk();
    }

    private void assertSavedBackLengthIfPacked() {
        if (textLength <= 20_000) {
            assertSavedBackLength();
        }
    }

    private void assertSavedBackLength() {
        byte[] payload = client.call("DUMP k").bytes().toArray();
        assertThat(HexFormat.of().formatHex(payload).contains("7878" + savedBackLengthHex))
                .isTrue();
        client.send("RESTORE k 0", payload, "REPLACE").expectOk();
    }
}
