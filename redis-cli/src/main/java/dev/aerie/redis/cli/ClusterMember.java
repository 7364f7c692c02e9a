package dev.aerie.redis.cli;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A line of CLUSTER NODES. */
record ClusterMember(
        String id, String host, int port, int busPort, List<String> flags, List<Integer> slots) {
    private static final int FIRST_SLOT_FIELD = 8;
    private static final Pattern ADDRESS = Pattern.compile("([^,]*):(\\d{1,5})@(\\d{1,5}).*");
    private static final Pattern RANGE =
            Pattern.compile("(\\d{1,4}|1\\d{4})(?:-(\\d{1,4}|1\\d{4}))?");

    /** Parses {@code line}. A node that does not know its own IP yet gets {@code defaultHost}. */
    static ClusterMember parse(String line, String defaultHost) throws IOException {
        List<String> fields = List.of(line.split(" ", -1));
        Matcher address = ADDRESS.matcher(fields.size() < FIRST_SLOT_FIELD ? "" : fields.get(1));
        if (!address.matches()) {
            throw new IOException("CLUSTER NODES returned an invalid line: " + line);
        }
        List<Integer> slots =
                fields.stream()
                        .skip(FIRST_SLOT_FIELD)
                        .map(RANGE::matcher)
                        .filter(Matcher::matches)
                        .flatMap(range ->
                                IntStream.rangeClosed(
                                                Integer.parseInt(range.group(1)),
                                                Integer.parseInt(
                                                        Objects.requireNonNullElse(
                                                                range.group(2), range.group(1))))
                                        .boxed())
                        .toList();
        return new ClusterMember(
                fields.getFirst(),
                address.group(1).isEmpty() ? defaultHost : address.group(1),
                Integer.parseInt(address.group(2)),
                Integer.parseInt(address.group(3)),
                List.of(fields.get(2).split(",", -1)),
                slots);
    }

    boolean isPrimary() {
        return flags.contains("master");
    }

    boolean isReachable() {
        return Stream.of("fail", "fail?", "noaddr", "handshake").noneMatch(flags::contains);
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
