package dev.aerie.redis.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Result;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyReaderTest {
    private static final String NESTED =
            "*4\r\n+OK\r\n*3\r\n:-7\r\n$4\r\na\r\nb\r\n*0\r\n*2\r\n$-1\r\n*-1\r\n-ERR no\r\n";

    private static ReplyReader createReader(String input) {
        return new ReplyReader(Bytes.ofLatin1(input), 32);
    }

    private static Result createArray(Result... items) {
        return new Result.Array(List.of(items));
    }

    @Test
    void readsEveryResp2Type() throws IOException {
        ReplyReader reader = createReader(NESTED + ":1\r\n");

        assertThat(reader.readReply())
                .isEqualTo(
                        createArray(
                                new Result.Status("OK"),
                                createArray(
                                        new Result.Int(-7),
                                        new Result.Bulk(Bytes.of("a\r\nb")),
                                        createArray()),
                                createArray(new Result.Nil(), new Result.Nil()),
                                new Result.Failure("ERR no")));
        assertThat(reader.getPosition()).isEqualTo(NESTED.length());
        assertThat(reader.readReply()).isEqualTo(new Result.Int(1));
    }

    @Test
    void keepsTheBytesOfAStatus() throws IOException {
        Result status = new ReplyReader(Bytes.of("+café\r\n"), 32).readReply();

        assertThat(status.asText()).isEqualTo("café");
    }

    @Test
    void consumesNothingOfAnIncompleteReply() throws IOException {
        for (int length = 0; length < NESTED.length(); length++) {
            ReplyReader reader = createReader(NESTED.substring(0, length));

            assertThat(reader.readReply()).isNull();
            assertThat(reader.getPosition()).isZero();
        }
    }

    @Test
    void readsAHeaderWithoutItsPayloadAndSkipsKeepalives() throws IOException {
        ReplyReader reader = createReader("\n\r\n$EOF:mark\r\nREDIS");

        assertThat(reader.readHeader()).isEqualTo(new ReplyReader.Header('$', "EOF:mark"));
        assertThat(reader.readHeader()).isNull();
        assertThat(reader.getPosition()).isEqualTo(14);
    }

    @Test
    void readsAnyDepthOfNesting() throws IOException {
        Result reply = createReader("*1\r\n".repeat(100_000) + ":1\r\n").readReply();

        assertThat(reply.asList().size()).isOne();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.1 400\r\n",
                "%0\r\n",
                ":x\r\n",
                "$-2\r\n",
                "*2147483648\r\n",
                "$1\r\nabc",
                "+a line that is longer than the limit"
            })
    void rejectsMalformedInput(String input) {
        assertThatThrownBy(createReader(input)::readReply).isInstanceOf(ProtocolException.class);
    }
}
