package dev.aerie.redis.cluster.state;

import static dev.aerie.redis.cluster.wire.Address.MAX_PORT;

import dev.aerie.redis.cluster.wire.Address;
import dev.aerie.redis.cluster.wire.NodeNames;
import dev.aerie.redis.cluster.wire.Slots;
import dev.aerie.redis.store.key.HashSlots;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads nodes.conf, whether Aerie or Redis wrote it. */
public final class NodesFile {
    /** The file is invalid. The message names the line and the cause. */
    public static final class CorruptFileException extends RuntimeException {
        private CorruptFileException(int line, String cause) {
            super("line " + line + ": " + cause);
        }
    }

    private static final int FIRST_SLOT_FIELD = 8;

    private static final int MAX_QUOTED = 60;
    private static final Pattern ENDPOINT =
            Pattern.compile("([^,]*):(\\d+)(?:@(\\d+))?(?:,([^,]*)(?:,(.*))?)?");
    private static final Pattern MIGRATION = Pattern.compile("\\[(\\d+)-([<>])-(\\w+)]");
    private static final Set<String> FLAGS =
            Set.of(
                    "myself",
                    "master",
                    "slave",
                    "fail?",
                    "fail",
                    "handshake",
                    "noaddr",
                    "nofailover",
                    "noflags");

    private record Line(int number, List<String> fields) {
        String field(int index) {
            check(index < fields.size(), "too few fields", String.join(" ", fields));
            return fields.get(index);
        }

        List<String> flags() {
            return List.of(field(2).split(",", -1));
        }

        long number(String text, long max) {
            check(
                    text.matches("\\d{1,19}")
                            && Long.compareUnsigned(Long.parseUnsignedLong(text), max) <= 0,
                    "expected a number up to " + max,
                    text);
            return Long.parseLong(text);
        }

        int slot(String text) {
            return (int) number(text, HashSlots.COUNT - 1);
        }

        int port(String text) {
            return (int) number(text, MAX_PORT);
        }

        String id(String text) {
            check(NodeNames.isId(text), "expected an id of 40 letters and digits", text);
            return text;
        }

        void check(boolean condition, String cause, String found) {
            if (!condition) {
                throw new CorruptFileException(
                        number,
                        cause
                                + ": '"
                                + found.substring(0, Math.min(found.length(), MAX_QUOTED))
                                        .replaceAll("[^ -~]", "?")
                                + "'");
            }
        }
    }

    private final Topology topology;
    private final boolean tls;

    private NodesFile(Topology topology, boolean tls) {
        this.topology = topology;
        this.tls = tls;
    }

    /**
     * Reads a file that is not blank.
     *
     * @param tls whether the one port of an older file is for TLS
     * @throws CorruptFileException if any line is invalid
     */
    public static Topology parse(String text, boolean tls) {
        List<String> raw = text.replaceFirst("^\uFEFF", "").lines().toList();
        Map<Boolean, List<Line>> byIsVars =
                IntStream.range(0, raw.size())
                        .filter(i -> !raw.get(i).isBlank())
                        .mapToObj(i -> new Line(i + 1, List.of(raw.get(i).strip().split("\\s+"))))
                        .collect(Collectors.partitioningBy(line -> line.field(0).equals("vars")));
        List<Line> nodes = byIsVars.getOrDefault(false, List.of());
        List<Line> vars = byIsVars.getOrDefault(true, List.of());
        nodes.forEach(NodesFile::checkFormat);
        Line mine =
                nodes.stream()
                        .filter(line -> line.flags().contains("myself"))
                        .findFirst()
                        .orElseThrow(() ->
                                new CorruptFileException(
                                        raw.size(), "no node has the flag 'myself'"));
        if (vars.isEmpty()) {
            throw new CorruptFileException(raw.size(), "the file ends without its 'vars' line");
        }

        var file = new NodesFile(new Topology(mine.field(0)), tls);
        nodes.forEach(line -> file.readNode(line, line == mine));
        nodes.forEach(file::readSlots);
        nodes.forEach(file::readRole);
        vars.forEach(file::readVars);
        return file.topology;
    }

    private static void checkFormat(Line line) {
        line.id(line.field(0));
        line.check(
                line.field(FIRST_SLOT_FIELD - 1).matches("(dis)?connected"),
                "expected 'connected' or 'disconnected'",
                line.field(FIRST_SLOT_FIELD - 1));
        line.flags().forEach(flag -> line.check(FLAGS.contains(flag), "unknown flag", flag));
    }

    private void readNode(Line line, boolean isMine) {
        Node node = isMine ? topology.myself() : new Node(line.field(0), Address.UNKNOWN);
        if (!isMine) {
            line.check(topology.find(node.id()) == null, "a node is listed twice", node.id());
            line.check(
                    !line.flags().contains("myself"),
                    "a second node has the flag 'myself'",
                    node.id());
            topology.add(node);
        }
        readEndpoint(line, node);
        node.neverFailsOver = line.flags().contains("nofailover");
        node.health =
                !isMine && line.flags().contains("fail") ? Node.Health.FAILED : Node.Health.UP;
        long epoch = line.number(line.field(6), Long.MAX_VALUE);
        if (!line.flags().contains("slave")) {
            topology.raiseConfigEpoch(node, epoch);
        }
    }

    private void readEndpoint(Line line, Node node) {
        Matcher endpoint = ENDPOINT.matcher(line.field(1));
        line.check(
                endpoint.matches() && NodeNames.isIp(endpoint.group(1)),
                "expected ip:port@bus-port",
                line.field(1));
        node.hostname = Objects.requireNonNullElse(endpoint.group(4), "");
        line.check(
                NodeNames.isHostname(node.hostname), "the host name is not valid", node.hostname);
        Map<String, String> extras = new HashMap<>();
        for (String extra : Objects.requireNonNullElse(endpoint.group(5), "").split(",", -1)) {
            String[] parts = extra.split("=", 2);
            extras.put(parts[0], parts[parts.length - 1]);
        }
        node.nodeName = NodeNames.sanitizeNodeName(extras.getOrDefault("nodename", ""));
        node.shard = line.id(extras.getOrDefault("shard-id", node.id()));
        int port = line.port(endpoint.group(2));
        boolean portIsTls =
                extras.containsKey("tcp-port") || (tls && !extras.containsKey("tls-port"));
        int otherPort = line.port(extras.getOrDefault(portIsTls ? "tcp-port" : "tls-port", "0"));
        int busPort =
                line.port(
                        Objects.requireNonNullElse(
                                endpoint.group(3),
                                Integer.toString(port + Address.BUS_PORT_OFFSET)));
        node.address =
                new Address(
                        endpoint.group(1),
                        portIsTls ? otherPort : port,
                        portIsTls ? port : otherPort,
                        busPort);
    }

    private void readSlots(Line line) {
        var slots = new BitSet();
        for (String field : line.fields().subList(FIRST_SLOT_FIELD, line.fields().size())) {
            Matcher migration = MIGRATION.matcher(field);
            if (!migration.matches()) {
                String[] bounds = field.split("-", 2);
                int first = line.slot(bounds[0]);
                int last = line.slot(bounds[bounds.length - 1]);
                line.check(first <= last, "a slot range starts after its end", field);
                line.check(
                        IntStream.rangeClosed(first, last)
                                .allMatch(slot ->
                                        topology.getOwner(slot) == null && !slots.get(slot)),
                        "a slot is listed twice",
                        field);
                slots.set(first, last + 1);
            } else if (migration.group(2).equals(">")) {
                topology.startMigrating(
                        line.slot(migration.group(1)), requireNode(line, migration.group(3)));
            } else {
                topology.startImporting(
                        line.slot(migration.group(1)), requireNode(line, migration.group(3)));
            }
        }
        topology.assign(Slots.of(slots), requireNode(line, line.field(0)));
    }

    private void readRole(Line line) {
        if (line.flags().contains("slave")) {
            line.check(
                    !line.field(3).equals(line.field(0)),
                    "a node is its own primary",
                    line.field(3));
            topology.makeReplica(
                    requireNode(line, line.field(0)),
                    line.field(3).equals("-") ? null : requireNode(line, line.field(3)));
        }
    }

    private void readVars(Line line) {
        topology.observeEpoch(readVariable(line, "currentEpoch"));
        topology.recordVote(readVariable(line, "lastVoteEpoch"));
        readTransferVariables(line);
    }

    private void readTransferVariables(Line line) {
        if (line.fields().contains("transferSlots")) {
            topology.setTransferSlots(readSlotsVariable(line, "transferSlots"));
        }
        if (line.fields().contains("fencedSlots")) {
            var transfer =
                    new SlotTransfer(
                            line.id(getVariable(line, "fenceTask")),
                            line.id(getVariable(line, "fenceSource")),
                            line.id(getVariable(line, "fenceTarget")),
                            readSlotsVariable(line, "fencedSlots"));
            topology.setFence(new Fence(transfer, readVariable(line, "fenceEpoch")));
        }
    }

    private static Slots readSlotsVariable(Line line, String name) {
        Slots slots = Slots.parse(getVariable(line, name), ',');
        line.check(slots != null, "expected slot ranges", getVariable(line, name));
        return Objects.requireNonNull(slots);
    }

    private static long readVariable(Line line, String name) {
        return line.number(getVariable(line, name), Long.MAX_VALUE);
    }

    private static String getVariable(Line line, String name) {
        int index = line.fields().indexOf(name);
        line.check(index > 0, "a variable is missing", name);
        return line.field(index + 1);
    }

    private Node requireNode(Line line, String id) {
        Node node = topology.find(id);
        line.check(node != null, "unknown node id", id);
        return Objects.requireNonNull(node);
    }
}
