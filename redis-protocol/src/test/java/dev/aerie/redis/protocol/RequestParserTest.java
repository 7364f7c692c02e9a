package dev.aerie.redis.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestParserTest {
    private final RequestParser parser = new RequestParser();
    private final List<String> arguments = new ArrayList<>();
    private final ArgumentSink sink =
            new ArgumentSink() {
                @Override
                public void clear() {
                    arguments.clear();
                }

                @Override
                public void add(byte[] array, int offset, int length) {
                    arguments.add(new String(array, offset, length, ISO_8859_1));
                }
            };

    RequestParserTest() {
        parser.setLimits(1_000, true);
    }

    @Test
    void readsBinaryRequestsInChunksOfAnySize() {
        var random = new Random(1);
        for (int round = 0; round < 500; round++) {
            List<String> sent = new ArrayList<>();
            int count = random.nextInt(1, 15);
            var request = new StringBuilder("*" + count + "\r\n");
            while (sent.size() < count) {
                var bytes = new byte[random.nextInt(random.nextBoolean() ? 12 : 300)];
                random.nextBytes(bytes);
                sent.add(new String(bytes, ISO_8859_1));
                request.append('$')
                        .append(bytes.length)
                        .append("\r\n")
                        .append(sent.getLast())
                        .append("\r\n");
            }
            byte[] input = request.toString().getBytes(ISO_8859_1);
            for (int arrived = 0; arrived < input.length; arrived += random.nextInt(1, 9)) {
                assertThat(parser.parse(input, 0, arrived, sink))
                        .isEqualTo(RequestParser.INCOMPLETE);
            }
            assertThat(parser.parse(input, 0, input.length, sink)).isEqualTo(input.length);
            assertThat(arguments).isEqualTo(sent);
        }
    }

    @Test
    void readsInlineRequestsWithQuotesAndEscapes() {
        String line = "set  \"a\\x41\\n b\" 'it\\'s' \"\"\r\n";
        assertThat(parse(line + "next")).isEqualTo(line.length());
        assertThat(arguments).containsExactly("set", "aA\n b", "it's", "");
    }

    @Test
    void emptyRequestsHaveNoArguments() {
        for (String request : List.of("\r\n", "*0\r\n", "*-5\r\n")) {
            assertThat(parse(request)).isEqualTo(request.length());
            assertThat(arguments).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
                    *x~             | invalid multibulk length
                    *3000000000~    | invalid multibulk length
                    *1~$-1~         | invalid bulk length
                    *1~$1001~       | invalid bulk length
                    *1~$01~         | invalid bulk length
                    *1~+3~          | expected '$', got '+'
                    get "a~         | unbalanced quotes in request
                    get "a"b~       | unbalanced quotes in request
                    """)
    void namesWhatIsMalformed(String request, String cause) {
        assertMalformed(request.replace("~", "\r\n"), cause);
    }

    @Test
    void rejectsALineThatNeverEnds() {
        String digits = "1".repeat(70_000);
        assertMalformed(digits, "too big inline request");
        assertMalformed("*" + digits, "too big mbulk count string");
        assertMalformed("*1\r\n$" + digits, "too big bulk count string");
    }

    @Test
    void anUnauthenticatedClientGetsSmallLimits() {
        parser.setLimits(1 << 20, false);
        assertMalformed("*11\r\n", "unauthenticated multibulk length");
        assertMalformed("*1\r\n$16385\r\n", "unauthenticated bulk length");
    }

    private void assertMalformed(String request, String cause) {
        assertThat(parse(request)).isEqualTo(RequestParser.MALFORMED);
        assertThat(parser.getError()).isEqualTo("Protocol error: " + cause);
    }

    private int parse(String request) {
        return parser.parse(request.getBytes(ISO_8859_1), 0, request.length(), sink);
    }
}
