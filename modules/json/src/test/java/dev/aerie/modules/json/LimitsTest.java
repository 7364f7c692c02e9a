package dev.aerie.modules.json;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;

/** Input past a limit is rejected, and changes nothing. */
final class LimitsTest extends ServerTest {
    private static final String TOO_COMPLEX = "ERR JSONPath is too complex";

    @Test
    void aDocumentNestsAtMost127Levels() {
        client.send("JSON.SET doc $", Documents.createNestedArrays(128))
                .expectError("recursion limit exceeded at line 1 column 128");
        client.send("JSON.SET doc $", "{\"a\":" + Documents.createNestedArrays(126) + "}")
                .expectOk();

        client.send("JSON.SET doc $.a", Documents.createNestedArrays(127)).expectNull();
        client.send("JSON.SET doc $.b", Documents.createNestedArrays(127)).expectNull();
        client.send("JSON.ARRAPPEND doc $..* []").expectError("ERR recursion limit exceeded");
        client.send("JSON.GET doc .a").expect(Documents.createNestedArrays(126));
    }

    @Test
    void aPathHasALimitOfLengthAndOfNesting() {
        client.run("JSON.SET doc $ [1]");

        client.send("JSON.GET doc", "$" + ".a".repeat(1 << 19))
                .expectError("ERR JSONPath exceeds 1048576 bytes");
        client.send("JSON.GET doc", "(".repeat(128) + "$[0]" + ")".repeat(128))
                .expectErrorStarting("Error occurred at position 0, JSONPath nesting too deep");
        client.send("JSON.GET doc", "(".repeat(127) + "$[0]" + ")".repeat(127)).expect("[1]");
        client.send("JSON.GET doc", "$[0]" + " + 1".repeat(10_000))
                .expectErrorStarting(TOO_COMPLEX);
        client.send("JSON.GET doc", "$[?" + "!".repeat(100_000) + "@]").expect("[1]");
    }

    @Test
    void aPathWhoseWorkMultipliesIsStopped() {
        client.send("JSON.SET doc $", Documents.createNestedArrays(100)).expectOk();

        client.send("JSON.GET doc", "$" + "..*".repeat(8) + ".missing")
                .expectErrorStarting(TOO_COMPLEX);
        client.send("JSON.TYPE doc", "$" + "[0,0]".repeat(40)).expectErrorStarting(TOO_COMPLEX);
    }

    @Test
    void aRegularExpressionIsBoundedAndDoesNotBacktrack() {
        client.send("JSON.SET doc $", "[\"" + "a".repeat(200) + "\"]").expectOk();

        client.send("JSON.GET doc", "$[?@ =~ '(a+)+b']").expect("[]");
        client.send("JSON.GET doc", "$[?@ =~ '((a{1000}){1000}[)]){1000}']")
                .expectErrorStarting(TOO_COMPLEX);
        client.send("JSON.STRLEN doc", "$[?match(@, '(a{10}){20}')]").expectArray(200);
    }

    @Test
    void aLargeInvalidArgumentLeavesTheKeyAndTheMemoryAsTheyWere() {
        String truncated =
                Documents.createArray(2000, Documents::createRecord).replaceAll(".$", "");
        client.run("JSON.SET doc $ [1]", "WATCH doc");

        client.send("JSON.SET doc $", truncated).expectErrorStarting("EOF while parsing a list");
        client.send("JSON.ARRAPPEND doc $ 2", truncated)
                .expectErrorStarting("EOF while parsing a list");
        client.run("MULTI", "JSON.GET doc").send("EXEC").expectArray("[1]");
        assertThat(client.call("MEMORY USAGE doc").asLong()).isLessThan(50);
    }

    @Test
    void textThatIsNotUtf8IsRejected() {
        client.send("JSON.SET doc $", new byte[] {'"', (byte) 0xC0, (byte) 0x80, '"'})
                .expectError("Couldn't parse as UTF-8 string");
        client.send("JSON.SET doc $", new byte[] {'"', (byte) 0xED, (byte) 0xA0, (byte) 0x80, '"'})
                .expectError("Couldn't parse as UTF-8 string");
        client.send("JSON.SET doc $", Bytes.of("\uFEFF{}"))
                .expectError("expected value at line 1 column 1, which is a byte-order mark");
        client.send("JSON.SET doc $", "{\r\n\t\"a\": 1\r\n}\r\n").expectOk();
    }

    @Test
    void appendingRespectsTheLimitOfAString() {
        String text = '"' + "x".repeat(600_000) + '"';
        client.run("CONFIG SET proto-max-bulk-len 1mb").send("JSON.SET doc $", text).expectOk();

        client.send("JSON.STRAPPEND doc", text)
                .expectErrorStarting("ERR string exceeds maximum allowed size");
    }
}
