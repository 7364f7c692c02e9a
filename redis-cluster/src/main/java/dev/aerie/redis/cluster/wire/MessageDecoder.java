package dev.aerie.redis.cluster.wire;

import dev.aerie.redis.api.bytes.Bytes;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decodes cluster bus messages, validating every length, count and text field. */
public final class MessageDecoder {
    /** How much of a message {@link #readLength} needs. */
    public static final int PREFIX_BYTES = 16;

    /** Enough for the gossip entries of about 40,000 nodes. */
    private static final int MAX_CONTROL_BYTES = 4 << 20;

    /** Far beyond any real epoch, and far enough from overflow that counting on is safe. */
    public static final long MAX_EPOCH = 1L << 62;

    private static final List<MessageType> TYPES = List.of(MessageType.values());

    private final ByteBuffer in;
    private final MessageType type;
    private final boolean tls;
    private int gossipCount;
    private int extensionCount;

    private MessageDecoder(ByteBuffer in, MessageType type, boolean tls) {
        this.type = type;
        this.in = in;
        this.tls = tls;
    }

    /** Validates and returns the length of the message at the position of {@code bytes}. */
    public static int readLength(ByteBuffer bytes, int maxPublicationBytes)
            throws MalformedMessageException {
        check(
                bytes.getInt(bytes.position()) == WireFormat.SIGNATURE,
                "the signature is not 'RCmb'");
        int length = bytes.getInt(bytes.position() + 4);
        MessageType type = readType(bytes);
        boolean carriesData =
                type == MessageType.PUBLISH
                        || type == MessageType.SHARD_PUBLISH
                        || type == MessageType.MODULE;
        check(
                length >= WireFormat.HEADER_BYTES
                        && length - WireFormat.HEADER_BYTES
                                <= (carriesData ? maxPublicationBytes : MAX_CONTROL_BYTES),
                "length " + length + " is out of range");
        return length;
    }

    /**
     * Decodes the message that fills the heap buffer {@code bytes}. Returns null for an unknown
     * version or type, which is skipped.
     */
    public static @Nullable Message decode(ByteBuffer bytes, boolean tls)
            throws MalformedMessageException {
        try {
            MessageType type = readType(bytes);
            if (type == null || bytes.getShort(bytes.position() + 8) != WireFormat.VERSION) {
                return null;
            }
            var decoder = new MessageDecoder(bytes.slice(), type, tls);
            var message = new Message(type, decoder.readHeader(), decoder.readBody());
            check(!decoder.in.hasRemaining(), "bytes remain after the last field");
            // Checked last, so that a wrong length or count is reported as the cause.
            check(NodeNames.isId(message.header().sender()), "invalid sender id");
            return message;
        } catch (BufferUnderflowException _) {
            throw new MalformedMessageException("the message ends inside a field");
        }
    }

    private static @Nullable MessageType readType(ByteBuffer bytes) {
        int number = bytes.getChar(bytes.position() + 12);
        return number < TYPES.size() ? TYPES.get(number) : null;
    }

    private Header readHeader() throws MalformedMessageException {
        readSlice(10);
        int firstPort = in.getChar();
        readSlice(2);
        gossipCount = in.getChar();
        long currentEpoch = readEpoch();
        long configEpoch = readEpoch();
        long offset = in.getLong();
        String sender = readText(NodeNames.ID_LENGTH);
        Slots slots = readSlots();
        String primary = readText(NodeNames.ID_LENGTH);
        check(
                primary.isEmpty() || (NodeNames.isId(primary) && !primary.equals(sender)),
                "invalid primary id");
        String ip = readText(WireFormat.IP_BYTES);
        if (!NodeNames.isIp(ip)) {
            throw new MalformedMessageException(
                    "Received " + getTypeName() + " packet with invalid sender address");
        }
        extensionCount = in.getChar();
        readSlice(WireFormat.RESERVED_HEADER_BYTES);
        int secondPort = in.getChar();
        int busPort = in.getChar();
        int flags = in.getChar();
        boolean clusterIsUp = in.get() == 0;
        int messageFlags = readSlice(3).get();
        return new Header(
                sender,
                createAddress(ip, firstPort, secondPort, busPort),
                primary.isEmpty() ? null : primary,
                flags,
                currentEpoch,
                configEpoch,
                slots,
                offset,
                clusterIsUp,
                (messageFlags & WireFormat.PAUSED) != 0,
                (messageFlags & WireFormat.FORCED) != 0);
    }

    private Body readBody() throws MalformedMessageException {
        return switch (type) {
            case PING, PONG, MEET -> readHeartbeat();
            case VOTE_REQUEST, VOTE, PAUSE_REQUEST -> Body.NONE;
            case FAIL -> new Body.Failure(readId());
            case UPDATE -> {
                long configEpoch = readEpoch();
                yield new Body.Update(readId(), configEpoch, readSlots());
            }
            case PUBLISH, SHARD_PUBLISH -> {
                int channelBytes = in.getInt();
                int payloadBytes = in.getInt();
                checkPacket(channelBytes >= 0 && payloadBytes >= 0, "an overflow in length fields");
                yield new Body.Publication(readBytes(channelBytes), readBytes(payloadBytes));
            }
            case MODULE -> {
                readSlice(Long.BYTES); // the module's id
                checkPacket(in.getInt() >= 0, "an overflow in length field");
                readSlice(in.remaining());
                yield Body.NONE;
            }
        };
    }

    private Body readHeartbeat() throws MalformedMessageException {
        checkPacket(
                gossipCount * WireFormat.GOSSIP_ENTRY_BYTES <= in.remaining(),
                "gossip count that exceeds total packet length");
        List<Body.GossipEntry> gossip = new ArrayList<>();
        for (int i = 0; i < gossipCount; i++) {
            gossip.add(readGossipEntry());
        }
        String hostname = "";
        String nodeName = "";
        String shard = "";
        String internalSecret = "";
        List<Body.Ban> bans = new ArrayList<>();
        for (int i = 0; i < extensionCount; i++) {
            int length =
                    in.remaining() < WireFormat.EXTENSION_HEAD_BYTES
                            ? Integer.MAX_VALUE
                            : in.getInt(in.position());
            checkPacket(
                    length <= in.remaining(), "extension data that exceeds total packet length");
            checkPacket(
                    length % WireFormat.EXTENSION_HEAD_BYTES == 0,
                    "an extension whose length is not a multiple of 8");
            int extensionType = readSlice(WireFormat.EXTENSION_HEAD_BYTES).getChar(Integer.BYTES);
            var content =
                    new MessageDecoder(
                            readSlice(length - WireFormat.EXTENSION_HEAD_BYTES), type, tls);
            switch (extensionType) {
                case WireFormat.HOSTNAME ->
                        hostname = content.readName(extensionType, NodeNames::isHostname);
                case WireFormat.NODE_NAME ->
                        nodeName =
                                NodeNames.sanitizeNodeName(
                                        content.readName(extensionType, NodeNames::hasNoDelimiter));
                case WireFormat.BAN ->
                        bans.add(new Body.Ban(content.readId(), content.in.getLong()));
                case WireFormat.SHARD -> shard = content.readId();
                case WireFormat.INTERNAL_SECRET ->
                        internalSecret = content.readText(NodeNames.ID_LENGTH);
                default -> {}
            }
        }

        return new Body.Heartbeat(
                gossip,
                hostname,
                nodeName,
                shard,
                bans,
                NodeNames.isId(internalSecret) ? internalSecret : "");
    }

    private Body.GossipEntry readGossipEntry() throws MalformedMessageException {
        String node = readId();
        long pingSent = Integer.toUnsignedLong(in.getInt());
        long pongReceived = Integer.toUnsignedLong(in.getInt());
        String ip = readText(WireFormat.IP_BYTES);
        int firstPort = in.getChar();
        int busPort = in.getChar();
        int flags = in.getChar();
        int secondPort = readSlice(4).getChar();
        return new Body.GossipEntry(
                node,
                // The sender only relays this address, so an invalid one must not close its link.
                createAddress(NodeNames.isIp(ip) ? ip : "", firstPort, secondPort, busPort),
                flags,
                pingSent,
                pongReceived);
    }

    private Address createAddress(String ip, int firstPort, int secondPort, int busPort) {
        return tls
                ? new Address(ip, secondPort, firstPort, busPort)
                : new Address(ip, firstPort, secondPort, busPort);
    }

    private long readEpoch() throws MalformedMessageException {
        long epoch = in.getLong();
        check(epoch >= 0 && epoch <= MAX_EPOCH, "an epoch is out of range");
        return epoch;
    }

    private String readId() throws MalformedMessageException {
        String id = readText(NodeNames.ID_LENGTH);
        check(NodeNames.isId(id), "invalid node id");
        return id;
    }

    /** Reads the NUL-terminated text that fills an extension. */
    private String readName(int extensionType, Predicate<String> isValid)
            throws MalformedMessageException {
        int width = in.remaining();
        String name = readText(width);
        checkPacket(name.length() < width, "a missing null terminator in an extension");
        if (!isValid.test(name)) {
            throw createPacketException("invalid characters in extension type " + extensionType);
        }
        return name;
    }

    private Slots readSlots() {
        return Slots.of(BitSet.valueOf(readSlice(WireFormat.BITMAP_BYTES)));
    }

    /** Reads a NUL-padded field of {@code width} bytes. */
    private String readText(int width) {
        Bytes field = readBytes(width);
        int end = field.indexOf('\0', 0);
        return (end < 0 ? field : field.slice(0, end)).toLatin1();
    }

    private Bytes readBytes(int length) {
        ByteBuffer part = readSlice(length);
        return Bytes.of(part.array()).slice(part.arrayOffset(), part.arrayOffset() + length);
    }

    private ByteBuffer readSlice(int length) {
        if (length < 0 || length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        ByteBuffer part = in.slice(in.position(), length);
        in.position(in.position() + length);
        return part;
    }

    private String getTypeName() {
        return type.name().toLowerCase(Locale.ROOT);
    }

    private void checkPacket(boolean condition, String defect) throws MalformedMessageException {
        if (!condition) {
            throw createPacketException(defect);
        }
    }

    private MalformedMessageException createPacketException(String defect) {
        return new MalformedMessageException(
                "Received invalid " + getTypeName() + " packet with " + defect);
    }

    private static void check(boolean condition, String cause) throws MalformedMessageException {
        if (!condition) {
            throw new MalformedMessageException(cause);
        }
    }
}
