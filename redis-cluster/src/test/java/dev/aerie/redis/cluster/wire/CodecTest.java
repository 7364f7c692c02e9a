package dev.aerie.redis.cluster.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.bytes.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodecTest {
    private static final String A = "a".repeat(40);
    private static final String B = "b".repeat(40);
    private static final Address ADDRESS = new Address("::1", 6379, 6380, 56379);
    private static final Header HEADER =
            new Header(
                    A,
                    ADDRESS,
                    B,
                    NodeFlags.REPLICA,
                    9,
                    7,
                    Slots.range(3, 700).plus(Slots.of(16383)),
                    1L << 40,
                    true,
                    true,
                    false);

    static Stream<Message> messages() {
        var beat =
                new Body.Heartbeat(
                        List.of(
                                new Body.GossipEntry(
                                        B, ADDRESS, NodeFlags.SUSPECTED, 0, 4_000_000_000L)),
                        "host.example",
                        "8-bytes!",
                        B,
                        List.of(new Body.Ban(A, 60)),
                        A);
        return Stream.of(
                new Message(MessageType.MEET, HEADER, beat),
                new Message(MessageType.VOTE, HEADER, Body.NONE),
                new Message(MessageType.FAIL, HEADER, new Body.Failure(B)),
                new Message(MessageType.UPDATE, HEADER, new Body.Update(B, 8, Slots.of(0))),
                new Message(
                        MessageType.SHARD_PUBLISH,
                        HEADER,
                        new Body.Publication(Bytes.of("c"), Bytes.EMPTY)));
    }

    @ParameterizedTest
    @org.junit.jupiter.params.provider.MethodSource("messages")
    void whatIsWrittenIsRead(Message message) throws MalformedMessageException {
        for (boolean tls : new boolean[] {false, true}) {
            var bytes = ByteBuffer.wrap(MessageEncoder.encode(message, tls));
            assertThat(MessageDecoder.readLength(bytes, 100)).isEqualTo(bytes.capacity());
            assertThat(MessageDecoder.decode(bytes, tls)).isEqualTo(message);
        }
    }

    @Test
    void theHeadersFieldsAreWhereRedisLooksForThem() {
        var bytes =
                ByteBuffer.wrap(
                        MessageEncoder.encode(
                                new Message(MessageType.VOTE, HEADER, Body.NONE), true));
        assertThat(bytes.capacity()).isEqualTo(2256);
        assertThat(IntStream.of(10, 12, 2246, 2248, 2250).map(bytes::getChar))
                .containsExactly(6380, 6, 6379, 56379, 2);
        assertThat(IntStream.of(0, 40, 80, 2127, 2128, 2168, 2253).map(at -> bytes.get(at) & 0xff))
                .containsExactly((int) 'R', (int) 'a', 0xf8, 0x80, (int) 'b', (int) ':', 1);
    }

    @ParameterizedTest
    @org.junit.jupiter.params.provider.MethodSource("messages")
    void aTruncatedOrPaddedMessageIsRejected(Message message) {
        byte[] bytes = MessageEncoder.encode(message, false);
        for (int length : new int[] {20, bytes.length - 1, bytes.length + 1}) {
            assertThatThrownBy(() ->
                            MessageDecoder.decode(
                                    ByteBuffer.wrap(Arrays.copyOf(bytes, length)), false))
                    .isInstanceOf(MalformedMessageException.class);
        }
    }

    @ParameterizedTest
    @org.junit.jupiter.params.provider.MethodSource("messages")
    void noChangedByteGetsAnythingButAMessageOrARejection(Message message) {
        var random = new SplittableRandom(1);
        byte[] intact = MessageEncoder.encode(message, false);
        int rejectedCount = 0;
        for (int i = 0; i < intact.length; i++) {
            byte[] bytes = intact.clone();
            bytes[i] ^= (byte) random.nextInt(1, 256);
            try {
                MessageDecoder.readLength(ByteBuffer.wrap(bytes), 100);
                MessageDecoder.decode(ByteBuffer.wrap(bytes), false);
            } catch (MalformedMessageException _) {
                rejectedCount++;
            }
        }
        assertThat(rejectedCount).isGreaterThan(NodeNames.ID_LENGTH);
    }

    @Test
    void invalidGossipAddressIsDroppedWithoutRejectingTheMessage()
            throws MalformedMessageException {
        byte[] bytes = MessageEncoder.encode(messages().findFirst().orElseThrow(), false);
        int ipOffset = WireFormat.HEADER_BYTES + NodeNames.ID_LENGTH + 2 * Integer.BYTES;
        bytes[ipOffset] = '\n';
        assertThat(MessageDecoder.decode(ByteBuffer.wrap(bytes), false))
                .extracting(message ->
                        ((Body.Heartbeat) message.body()).gossip().getFirst().address().ip())
                .isEqualTo("");
    }

    @Test
    void rejectionNamesTheMessageTypeAndTheField() {
        var bytes =
                ByteBuffer.wrap(MessageEncoder.encode(messages().findFirst().orElseThrow(), false));
        int gossipCountOffset = 14;
        bytes.putChar(gossipCountOffset, Character.MAX_VALUE);
        assertThatThrownBy(() -> MessageDecoder.decode(bytes, false))
                .hasMessageContaining("meet packet with gossip count");
    }

    private static ByteBuffer encodePing(String hostname, String nodeName) {
        var heartbeat = new Body.Heartbeat(List.of(), hostname, nodeName, B, List.of(), A);
        return ByteBuffer.wrap(
                MessageEncoder.encode(new Message(MessageType.PING, HEADER, heartbeat), false));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a\r\nb", "a b", "a,b", "a=b"})
    void nameWithADelimiterIsRejected(String name) {
        assertThatThrownBy(() -> MessageDecoder.decode(encodePing(name, "node"), false))
                .hasMessageEndingWith("ping packet with invalid characters in extension type 0");
        assertThatThrownBy(() -> MessageDecoder.decode(encodePing("host", name), false))
                .hasMessageEndingWith("ping packet with invalid characters in extension type 1");
    }

    @Test
    void nonAsciiNodeNameIsSanitized() throws MalformedMessageException {
        ByteBuffer bytes = encodePing("host", "node");
        int nameOffset = ISO_8859_1.decode(bytes.duplicate()).toString().indexOf("node");
        bytes.put(nameOffset, (byte) 0xf1);
        assertThat(MessageDecoder.decode(bytes, false))
                .extracting(message -> ((Body.Heartbeat) message.body()).nodeName())
                .isEqualTo("_ode");
    }

    @Test
    void invalidSenderIdIsRejected() {
        int senderOffset = 40;
        ByteBuffer bytes = encodePing("host", "node").put(senderOffset, (byte) '\n');
        assertThatThrownBy(() -> MessageDecoder.decode(bytes, false))
                .hasMessage("invalid sender id");
    }

    @Test
    void aLengthPastTheLimitIsRejectedBeforeItsBytesArrive() {
        byte[] bytes =
                MessageEncoder.encode(
                        new Message(
                                MessageType.PUBLISH,
                                HEADER,
                                new Body.Publication(Bytes.EMPTY, Bytes.of(new byte[200]))),
                        false);
        assertThatThrownBy(() ->
                        MessageDecoder.readLength(
                                ByteBuffer.wrap(bytes, 0, MessageDecoder.PREFIX_BYTES), 100))
                .hasMessageContaining("length");
    }
}
