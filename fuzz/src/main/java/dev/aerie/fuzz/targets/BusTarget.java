package dev.aerie.fuzz.targets;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.MemoryDisk;
import dev.aerie.fuzz.harness.MemorySocket;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.cluster.wire.Address;
import dev.aerie.redis.cluster.wire.Body;
import dev.aerie.redis.cluster.wire.Header;
import dev.aerie.redis.cluster.wire.Message;
import dev.aerie.redis.cluster.wire.MessageEncoder;
import dev.aerie.redis.cluster.wire.MessageType;
import dev.aerie.redis.cluster.wire.NodeFlags;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.config.ConfigException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * A node starts on the nodes.conf in the input's first part, and receives a message for each other
 * part. It must go on answering, and leave a file that it can start from.
 *
 * <p>A message is mostly a bitmap of slots, on which mutations would be wasted. So a part has a
 * range of slots in its place, and begins with the link to use and the seconds that then pass in
 * place of the signature and the length.
 */
final class BusTarget implements Target {
    private static final int BUS_PORT = InMemoryServer.PORT + Address.BUS_PORT_OFFSET;
    private static final int PREFIX_BYTES = 8;
    private static final int BITMAP_OFFSET = 80;
    private static final int BITMAP_BYTES = 2048;
    private static final int LAST_SLOT = 16_383;
    private static final int RANGE_BYTES = 4;
    private static final int MAX_MESSAGES = 8;

    @Override
    public List<byte[]> seeds() throws IOException {
        var knownNode =
                new Body.GossipEntry(
                        id("c"),
                        new Address("10.0.0.3", 7000, 0, BUS_PORT),
                        NodeFlags.PRIMARY | NodeFlags.SUSPECTED,
                        1,
                        2);
        var unknownNode =
                new Body.GossipEntry(
                        id("e"),
                        new Address("10.0.0.5", 7000, 0, BUS_PORT),
                        NodeFlags.REPLICA,
                        0,
                        0);
        var heartbeat =
                new Body.Heartbeat(
                        List.of(knownNode, unknownNode),
                        "b.example",
                        "second",
                        id("b"),
                        List.of(new Body.Ban(id("f"), 60)),
                        id("d"));
        var publication = new Body.Publication(Bytes.of("news"), Bytes.of("text"));
        List<byte[]> seeds = new ArrayList<>();
        for (byte[] file : Inputs.seeds("nodes").subList(0, 2)) {
            for (MessageType type : MessageType.values()) {
                Body body =
                        switch (type) {
                            case PING, PONG, MEET -> heartbeat;
                            case FAIL -> new Body.Failure(id("c"));
                            case UPDATE -> new Body.Update(id("c"), 9, Slots.range(0, 20));
                            case PUBLISH, SHARD_PUBLISH -> publication;
                            case VOTE_REQUEST, VOTE, PAUSE_REQUEST, MODULE -> Body.NONE;
                        };
                seeds.add(
                        Inputs.join(
                                file, part(1, MessageType.PONG, heartbeat), part(0, type, body)));
            }
        }
        return seeds;
    }

    private static String id(String letter) {
        return letter.repeat(40);
    }

    private static byte[] part(int link, MessageType type, Body body) {
        var header =
                new Header(
                        id("b"),
                        new Address("", 7000, 0, BUS_PORT),
                        null,
                        NodeFlags.PRIMARY,
                        7,
                        7,
                        Slots.NONE,
                        0,
                        true,
                        false,
                        false);
        byte[] message = MessageEncoder.encode(new Message(type, header, body), false);
        int rest = BITMAP_OFFSET + BITMAP_BYTES;
        return ByteBuffer.allocate(message.length - BITMAP_BYTES + RANGE_BYTES)
                .putInt(link)
                .putInt(link)
                .put(message, PREFIX_BYTES, BITMAP_OFFSET - PREFIX_BYTES)
                .putChar((char) 3)
                .putChar((char) 12)
                .put(message, rest, message.length - rest)
                .array();
    }

    /** A part that is too short for this goes out as it is, and so tests the framing. */
    private static byte[] message(byte[] part) {
        int rest = BITMAP_OFFSET + RANGE_BYTES;
        if (part.length < rest) {
            return part;
        }
        var range = ByteBuffer.wrap(part, BITMAP_OFFSET, RANGE_BYTES);
        int first = range.getChar() & LAST_SLOT;
        var slots = new BitSet();
        slots.set(first, Math.clamp(range.getChar(), first, LAST_SLOT + 1));
        var message = ByteBuffer.allocate(part.length - RANGE_BYTES + BITMAP_BYTES);
        return message.put(Inputs.bytes("RCmb"))
                .putInt(message.capacity())
                .put(part, PREFIX_BYTES, BITMAP_OFFSET - PREFIX_BYTES)
                .put(Arrays.copyOf(slots.toByteArray(), BITMAP_BYTES))
                .put(part, rest, part.length - rest)
                .array();
    }

    @Override
    public boolean run(byte[] input) throws IOException {
        List<byte[]> parts = Inputs.split(input);
        var disk = new MemoryDisk().with("nodes.conf", parts.getFirst());
        InMemoryServer server;
        try {
            server =
                    new InMemoryServer(
                            disk, "cluster-enabled yes\ncluster-node-timeout 2000", "cluster");
        } catch (ConfigException _) {
            return false;
        }
        try (server) {
            server.advanceTime(Duration.ofMillis(100));
            MemorySocket inbound = server.connect(BUS_PORT);
            for (byte[] part : parts.stream().skip(1).limit(MAX_MESSAGES).toList()) {
                var prefix = ByteBuffer.wrap(Arrays.copyOf(part, PREFIX_BYTES));
                int link = Math.floorMod(prefix.getInt(), server.getOutboundSockets().size() + 1);
                (link == 0 ? inbound : server.getOutboundSockets().get(link - 1))
                        .send(List.of(message(part)));
                server.runUntilIdle();
                server.advanceTime(Duration.ofSeconds(Math.floorMod(prefix.getInt(), 4)));
            }
            for (String report : List.of("NODES", "SHARDS", "SLOTS", "INFO", "LINKS")) {
                server.call("CLUSTER", report);
            }
            server.tryCall("GET", "k");
            var _ = NodesTarget.parseAndFormat(Inputs.text(disk.content("nodes.conf")), false);
            return inbound.getReceivedBytes().length > 0;
        }
    }
}
