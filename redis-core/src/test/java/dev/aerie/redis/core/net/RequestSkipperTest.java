package dev.aerie.redis.core.net;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.protocol.RequestParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestSkipperTest {
    @Test
    void stopsAtTheEndOfTheRequestHoweverItArrives() {
        String request = "*3\r\n$3\r\nSET\r\n$0\r\n\r\n$14\r\n*1\r\n$4\r\nPING\r\n\r\n";
        byte[] input = (request + "*1\r\n$4\r\nPING\r\n").getBytes(ISO_8859_1);
        for (int step = 1; step <= input.length; step++) {
            var skipper = new RequestSkipper();
            int offset = 0;
            for (int end = step; !skipper.isComplete(); end = Math.min(end + step, input.length)) {
                offset = skipper.skip(input, offset, end);
            }
            assertThat(offset).isEqualTo(request.length());
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "PING\r\n",
                "*1\r\n+OK\r\n",
                "*1\r\n$-1\r\n",
                "*x\r\n",
                "*1\r\n$111111111111111111111111111111"
            })
    void reportsAMalformedRequest(String request) {
        byte[] input = request.getBytes(ISO_8859_1);
        assertThat(new RequestSkipper().skip(input, 0, input.length))
                .isEqualTo(RequestParser.MALFORMED);
    }
}
