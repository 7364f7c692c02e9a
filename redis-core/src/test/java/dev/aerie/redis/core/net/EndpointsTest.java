package dev.aerie.redis.core.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EndpointsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "127.0.0.1",
                "::",
                "::1",
                "1::",
                "1:0:0:2::3",
                "1::2:0:0:3:4",
                "1:0:2:3:4:5:6:7",
                "10::1",
                "fe80::%1"
            })
    void formatsAnAddressCanonically(String text) {
        assertThat(Endpoints.formatIp(InetAddress.ofLiteral(text))).isEqualTo(text);
    }
}
