package dev.aerie.redis.cluster.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.aerie.redis.api.bytes.Bytes;
import java.nio.ByteBuffer;
import java.util.Objects;

/** Encodes messages in the wire format of the Redis Cluster bus. */
public final class MessageEncoder {
    private final ByteBuffer out;
    private final boolean tls;

    private MessageEncoder(int length, boolean tls) {
        out = ByteBuffer.allocate(length);
        this.tls = tls;
    }

    /** On a bus with TLS, each address gives its TLS port first. */
    public static byte[] encode(Message message, boolean tls) {
        var encoder = new MessageEncoder(computeLength(message), tls);
        encoder.putHeader(message);
        encoder.putBody(message.body());
        return encoder.out.array();
    }

    public static int computeLength(Message message) {
        return Math.toIntExact(
                WireFormat.HEADER_BYTES
                        + switch (message.body()) {
                            case Body.Empty _ -> 0L;
                            case Body.Failure _ -> NodeNames.ID_LENGTH;
                            case Body.Update _ ->
                                    Long.BYTES + NodeNames.ID_LENGTH + WireFormat.BITMAP_BYTES;
                            case Body.Publication(Bytes channel, Bytes payload) ->
                                    2L * Integer.BYTES + channel.length() + payload.length();
                            case Body.Heartbeat heartbeat ->
                                    heartbeat.gossip().size() * WireFormat.GOSSIP_ENTRY_BYTES
                                            + computeNameLength(heartbeat.hostname())
                                            + computeNameLength(heartbeat.nodeName())
                                            + heartbeat.bans().size()
                                                    * computeExtensionLength(
                                                            NodeNames.ID_LENGTH + Long.BYTES)
                                            + (heartbeat.internalSecret().isEmpty() ? 1 : 2)
                                                    * computeExtensionLength(NodeNames.ID_LENGTH);
                        });
    }

    private static int computeNameLength(String name) {
        return name.isEmpty() ? 0 : computeExtensionLength(name.length() + 1);
    }

    private static int computeExtensionLength(int contentBytes) {
        return WireFormat.EXTENSION_HEAD_BYTES
                * (1 + Math.ceilDiv(contentBytes, WireFormat.EXTENSION_HEAD_BYTES));
    }

    private void putHeader(Message message) {
        Header header = message.header();
        Body.Heartbeat heartbeat = message.body() instanceof Body.Heartbeat body ? body : null;
        out.putInt(WireFormat.SIGNATURE).putInt(out.capacity());
        putShorts(
                WireFormat.VERSION,
                header.address().clientPort(tls),
                message.type().ordinal(),
                heartbeat == null ? 0 : heartbeat.gossip().size());
        out.putLong(header.currentEpoch()).putLong(header.configEpoch()).putLong(header.offset());
        putText(header.sender(), NodeNames.ID_LENGTH);
        putSlots(header.slots());
        putText(Objects.requireNonNullElse(header.primary(), ""), NodeNames.ID_LENGTH);
        putText(header.address().ip(), WireFormat.IP_BYTES);
        putShorts(heartbeat == null ? 0 : countExtensions(heartbeat));
        putText("", WireFormat.RESERVED_HEADER_BYTES);
        putShorts(header.address().clientPort(!tls), header.address().busPort(), header.flags());
        out.put((byte) (header.clusterIsUp() ? 0 : 1));
        out.put(
                (byte)
                        ((header.paused() ? WireFormat.PAUSED : 0)
                                | (header.forced() ? WireFormat.FORCED : 0)
                                | (heartbeat == null ? 0 : WireFormat.HAS_EXTENSIONS)));
        out.position(WireFormat.HEADER_BYTES);
    }

    private static int countExtensions(Body.Heartbeat heartbeat) {
        return 1
                + heartbeat.bans().size()
                + (heartbeat.hostname().isEmpty() ? 0 : 1)
                + (heartbeat.nodeName().isEmpty() ? 0 : 1)
                + (heartbeat.internalSecret().isEmpty() ? 0 : 1);
    }

    private void putBody(Body body) {
        switch (body) {
            case Body.Empty _ -> {}
            case Body.Failure(String node) -> putText(node, NodeNames.ID_LENGTH);
            case Body.Update(String node, long configEpoch, Slots slots) -> {
                out.putLong(configEpoch);
                putText(node, NodeNames.ID_LENGTH);
                putSlots(slots);
            }
            case Body.Publication(Bytes channel, Bytes payload) ->
                    out.putInt(channel.length())
                            .putInt(payload.length())
                            .put(channel.array(), channel.offset(), channel.length())
                            .put(payload.array(), payload.offset(), payload.length());
            case Body.Heartbeat heartbeat -> {
                heartbeat.gossip().forEach(this::putGossipEntry);
                putExtensions(heartbeat);
            }
        }
    }

    private void putGossipEntry(Body.GossipEntry entry) {
        Address address = entry.address();
        putText(entry.node(), NodeNames.ID_LENGTH);
        out.putInt((int) entry.pingSent()).putInt((int) entry.pongReceived());
        putText(address.ip(), WireFormat.IP_BYTES);
        putShorts(
                address.clientPort(tls),
                address.busPort(),
                entry.flags(),
                address.clientPort(!tls),
                0);
    }

    private void putExtensions(Body.Heartbeat heartbeat) {
        putName(WireFormat.HOSTNAME, heartbeat.hostname());
        putName(WireFormat.NODE_NAME, heartbeat.nodeName());
        for (Body.Ban ban : heartbeat.bans()) {
            beginExtension(
                    WireFormat.BAN, computeExtensionLength(NodeNames.ID_LENGTH + Long.BYTES));
            putText(ban.node(), NodeNames.ID_LENGTH);
            out.putLong(ban.seconds());
        }
        beginExtension(WireFormat.SHARD, computeExtensionLength(NodeNames.ID_LENGTH));
        putText(heartbeat.shard(), NodeNames.ID_LENGTH);
        if (!heartbeat.internalSecret().isEmpty()) {
            beginExtension(WireFormat.INTERNAL_SECRET, computeExtensionLength(NodeNames.ID_LENGTH));
            putText(heartbeat.internalSecret(), NodeNames.ID_LENGTH);
        }
    }

    private void putName(int type, String name) {
        if (!name.isEmpty()) {
            beginExtension(type, computeNameLength(name));
            putText(name, computeNameLength(name) - WireFormat.EXTENSION_HEAD_BYTES);
        }
    }

    private void beginExtension(int type, int length) {
        out.putInt(length);
        putShorts(type, 0);
    }

    private void putShorts(int... values) {
        for (int value : values) {
            out.putShort((short) value);
        }
    }

    private void putSlots(Slots slots) {
        putPadded(slots.toBitSet().toByteArray(), WireFormat.BITMAP_BYTES);
    }

    private void putText(String text, int width) {
        putPadded(text.getBytes(ISO_8859_1), width);
    }

    private void putPadded(byte[] bytes, int width) {
        out.put(out.position(), bytes).position(out.position() + width);
    }
}
