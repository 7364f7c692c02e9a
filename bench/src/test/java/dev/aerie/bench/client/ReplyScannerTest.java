package dev.aerie.bench.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.bench.common.BenchException;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplyScannerTest {
    private static final List<String> REPLIES =
            List.of(
                    "+OK\r\n",
                    ":-12\r\n",
                    ":0\r\n",
                    "$0\r\n\r\n",
                    "$12\r\n-ERR\r\n*3\r\n:0\r\n",
                    "$-1\r\n",
                    "*-1\r\n",
                    "*0\r\n",
                    "_\r\n",
                    "*2\r\n*2\r\n:10\r\n$1\r\na\r\n$-1\r\n",
                    "%2\r\n+a\r\n,-1.5e10\r\n+b\r\n~1\r\n#t\r\n",
                    ">2\r\n=7\r\ntxt:abc\r\n(12345678901234567890123\r\n",
                    "$3\r\nend\r\n");

    @Test
    void repliesCompleteAtLastByteForEveryReadSize() {
        String stream = String.join("", REPLIES);
        for (int readBytes = 1; readBytes <= stream.length(); readBytes++) {
            var scanner = createScanner(REPLIES.size());
            for (int offset = 0; offset < stream.length(); offset += readBytes) {
                assertThat(scanner.isComplete()).isFalse();
                scanText(
                        scanner,
                        stream.substring(offset, Math.min(stream.length(), offset + readBytes)));
            }
            assertThat(scanner.isComplete()).isTrue();
            assertThat(scanner.getNullCount()).isEqualTo(5);
            assertThat(scanner.getZeroCount()).isEqualTo(1);
        }
    }

    @Test
    void emptyReadDoesNotCompleteReply() {
        for (String reply : REPLIES) {
            var scanner = createScanner(1);
            scanText(scanner, reply.substring(0, reply.length() - 1));
            scanText(scanner, "");
            assertThat(scanner.isComplete()).as(reply).isFalse();
            scanText(scanner, "\n");
            assertThat(scanner.isComplete()).as(reply).isTrue();
        }
    }

    @Test
    void nestedErrorReplyThrowsWithItsText() {
        assertThatThrownBy(() -> scanText(createScanner(1), "*2\r\n+OK\r\n-WRONGTYPE no\r\n"))
                .hasMessage("unexpected reply: -WRONGTYPE no");
    }

    @Test
    void allowedErrorsAreCounted() {
        var scanner = createScanner(3);
        scanner.allowErrors();
        scanText(scanner, "+OK\r\n-OO");
        scanText(scanner, "M used memory > 'maxmemory'.\r\n+OK\r\n");
        assertThat(scanner.isComplete()).isTrue();
        assertThat(scanner.getErrorCount()).isEqualTo(1);
    }

    @Test
    void unrequestedReplyThrows() {
        assertThatThrownBy(() -> scanText(createScanner(1), "+OK\r\n+MORE\r\n"))
                .hasMessage("unexpected reply: +MORE");
    }

    @Test
    void unknownTypeByteThrows() {
        assertThatThrownBy(() -> scanText(createScanner(1), "HTTP\r\n"))
                .isInstanceOf(BenchException.class);
    }

    private static ReplyScanner createScanner(int replyCount) {
        var scanner = new ReplyScanner();
        scanner.expectReplies(replyCount);
        return scanner;
    }

    private static void scanText(ReplyScanner scanner, String bytes) {
        // Append stale bytes, as in a reused buffer.
        scanner.scan(ByteBuffer.wrap((bytes + "\n-stale").getBytes(ISO_8859_1)), bytes.length());
    }
}
