package dev.aerie.ae;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class DatagramAddressTest {
    @ParameterizedTest
    @CsvSource({
        "0.0.0.0,true",
        "255.254.253.252,true",
        "::,false",
        "::1,false",
        "fe80::ffff:1:2%7,false"
    })
    void convertsToBitsAndBack(String literal, boolean isIpv4) {
        var expected = new InetSocketAddress(InetAddress.ofLiteral(literal), 65_535);
        var original = DatagramAddress.of(expected);
        var copy = new DatagramAddress();
        copy.setIpv6(
                original.getHighBits(),
                original.getLowBits(),
                original.getScopeId(),
                original.getPort());
        assertThat(copy.isIpv4()).isEqualTo(isIpv4);
        assertThat(copy.toSocketAddress()).isEqualTo(expected).hasToString(expected.toString());
    }

    @Test
    void rejectsAnUnresolvedAddressAndAnInvalidPort() {
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> DatagramAddress.of(InetSocketAddress.createUnresolved("host", 1)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new DatagramAddress().setIpv4(1, 65_536));
    }
}
