package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.bytes.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The saved values, or the commands and filters, of time series. Whatever series an input leaves in
 * the key {@code k} must take updates, list its samples in order, and survive DUMP and RESTORE.
 */
final class TimeSeriesTarget implements Target {
    private static final List<String> SAMPLES =
            List.of(
                    "TS.CREATE k CHUNK_SIZE 48 LABELS a b@@@TS.MADD k 1 1 k 3 2.5 k 900 nan k 99999999999 -7 k 2 0.1@@@TS.MRANGE - + WITHLABELS FILTER a=(b,c) d!=e GROUPBY a REDUCE max",
                    "TS.ADD k 5 1 ENCODING UNCOMPRESSED RETENTION 99 DUPLICATE_POLICY LAST IGNORE 1 1@@@TS.INCRBY k 2 TIMESTAMP 9@@@TS.NRANGE 2 k k 0 9 AGGREGATION twa,last min 3 EMPTY",
                    "TS.CREATE k@@@TS.CREATE d LABELS a b@@@TS.CREATERULE k d AGGREGATION twa 10 3@@@TS.MADD k 1 1 k 20 2 k 5 3@@@TS.DEL k 4 +@@@TS.MGET LATEST SELECTED_LABELS a FILTER a=b",
                    "TS.ADD k 7 1 LABELS a b@@@TS.REVRANGE k 1 9 FILTER_BY_TS 7 FILTER_BY_VALUE 0 2 COUNT 2 ALIGN + AGGREGATION avg 2 BUCKETTIMESTAMP ~@@@TS.QUERYLABELS VALUES a FILTER a=b c=@@@TS.READ k $ MAX_COUNT 1");

    private static final String EXERCISE =
            "TS.ADD k 4 1 ON_DUPLICATE SUM@@@TS.INCRBY k 1@@@TS.DEL k 2 3@@@TS.INFO k DEBUG@@@TS.REVRANGE k - + AGGREGATION twa,std.s 50";

    private final InMemoryServer server = new InMemoryServer("");
    private final boolean takesPayloads;

    private TimeSeriesTarget(boolean takesPayloads) throws IOException {
        this.takesPayloads = takesPayloads;
    }

    /** Takes a RESTORE payload without its footer. */
    static Target forPayloads() throws IOException {
        return new TimeSeriesTarget(true);
    }

    static Target forCommands() throws IOException {
        return new TimeSeriesTarget(false);
    }

    @Override
    public List<byte[]> seeds() {
        var seeds = new ArrayList<byte[]>();
        for (String sample : SAMPLES) {
            runCommands(sample);
            seeds.add(
                    takesPayloads
                            ? Payloads.stripFooter(server.call("DUMP", "k").asBytes())
                            : Inputs.bytes(sample));
            server.call("FLUSHALL", "SYNC");
        }
        return seeds;
    }

    @Override
    public boolean run(byte[] input) {
        if (takesPayloads) {
            server.tryCall("RESTORE", "k", 0, Payloads.appendFooter(input, Payloads.REDIS));
        } else {
            runCommands(Inputs.text(input));
        }
        boolean isSeries = server.call("TYPE", "k").asText().equals("TSDB-TYPE");
        if (isSeries) {
            checkRoundTrip();
            runCommands(EXERCISE);
            checkRoundTrip();
        }
        server.call("FLUSHALL", "SYNC");
        DatasetExerciser.checkForLeaks(server);
        return isSeries;
    }

    /** Limits the rows of a query with EMPTY, of which millions would be valid but slow. */
    private void runCommands(String commands) {
        for (byte[] command : Inputs.split(Inputs.bytes(commands))) {
            String text = Inputs.text(command);
            String[] words =
                    text.replaceAll("(?i) COUNT [0-9]{4,}", " COUNT 999")
                            .replaceFirst("(?i) AGGREGATION (?=.* EMPTY)", " COUNT 999$0")
                            .split(" ", -1);
            if (words[0].matches("TS\\.[A-Z]+")) {
                server.tryCall(
                        words[0], Arrays.copyOfRange(words, 1, words.length, Object[].class));
            }
        }
    }

    /** Loading validates the order of the samples and the counts of each chunk. */
    private void checkRoundTrip() {
        Bytes payload = server.call("DUMP", "k").asBytes();
        server.call("RESTORE", "copy", 0, payload, "REPLACE");
        checkEqual(
                payload,
                server.call("DUMP", "copy").asBytes(),
                "DUMP and RESTORE change the series");
    }
}
