package dev.aerie.fuzz.targets;

import static dev.aerie.fuzz.harness.Target.checkEqual;

import dev.aerie.fuzz.harness.InMemoryServer;
import dev.aerie.fuzz.harness.Inputs;
import dev.aerie.fuzz.harness.Target;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The inputs of the probabilistic types. Whatever value they leave in the key {@code k} must answer
 * its type's commands, and survive DUMP and RESTORE.
 */
final class ProbabilisticTarget implements Target {
    /** How an input creates the value. */
    enum Format {
        /** A RESTORE payload without its footer. */
        PAYLOAD,
        /**
         * A letter for the filter's type and its header chunk, then pairs of an iterator and a
         * chunk.
         */
        CHUNKS,
        /** Commands, each as its name and the words after the key. */
        COMMANDS
    }

    /** A larger value is only deleted. It costs no memory, since its pages are unwritten. */
    private static final long MAX_EXERCISED_BYTES = 100_000;

    private static final Pattern COMMAND_NAME =
            Pattern.compile("(BF|CF|CMS|TOPK|TDIGEST)\\.[A-Z_]+");

    private static final List<String> SAMPLES =
            List.of(
                    "BF.RESERVE 0.1 2 EXPANSION 3@@@BF.MADD a b c@@@BF.INFO SIZE@@@BF.SCANDUMP 1@@@BF.LOADCHUNK 3 ab",
                    "BF.INSERT CAPACITY 9 ERROR 0.01 NONSCALING ITEMS a b",
                    "CF.RESERVE 4 BUCKETSIZE 2 MAXITERATIONS 3 EXPANSION 2@@@CF.INSERT NOCREATE ITEMS a a a a a b@@@CF.DEL a",
                    "CMS.INITBYDIM 3 2 CELL_SIZE 8@@@CMS.INCRBY a 5 a -1@@@CMS.MERGE 2 k k WEIGHTS 2 -1",
                    "CMS.INITBYPROB 0.5 0.25@@@CMS.INCRBY a 1",
                    "TOPK.RESERVE 3 2 2 0.9@@@TOPK.INCRBY a 3 b 9@@@TOPK.ADD c d",
                    "TDIGEST.CREATE COMPRESSION 2@@@TDIGEST.ADD 1 2.5 -4 1e9@@@TDIGEST.MERGE 2 k k COMPRESSION 3 OVERRIDE@@@TDIGEST.BYREVRANK 2");

    private static final Map<String, String> EXERCISES =
            Map.of(
                    "MBbloom--",
                            "BF.MADD a x y z@@@BF.MEXISTS a q@@@BF.DEBUG@@@BF.INFO@@@BF.SCANDUMP 0",
                    "MBbloomCF",
                            "CF.INSERT ITEMS x x x x x@@@CF.COUNT x@@@CF.DEL x@@@CF.DEL a@@@CF.COMPACT@@@CF.INFO",
                    "CMSk-TYPE", "CMS.INCRBY a 9 b -1@@@CMS.QUERY a@@@CMS.MERGE 2 k k",
                    "TopK-TYPE",
                            "TOPK.INCRBY x 20 a 1@@@TOPK.COUNT a@@@TOPK.QUERY b@@@TOPK.LIST WITHCOUNT",
                    "TDIS-TYPE",
                            "TDIGEST.QUANTILE 0 0.3 1@@@TDIGEST.RANK 1 2@@@TDIGEST.TRIMMED_MEAN 0.2 0.7@@@TDIGEST.ADD 7@@@TDIGEST.MERGE 1 k");

    private final InMemoryServer server = new InMemoryServer("");
    private final Format format;

    ProbabilisticTarget(Format format) throws IOException {
        this.format = format;
    }

    @Override
    public List<byte[]> seeds() {
        var seeds = new ArrayList<byte[]>();
        for (String sample : SAMPLES) {
            runCommands(sample);
            if (format == Format.PAYLOAD) {
                seeds.add(Payloads.stripFooter(server.call("DUMP", "k").asBytes()));
            } else if (format == Format.COMMANDS) {
                seeds.add(Inputs.bytes(sample));
            } else if (sample.charAt(1) == 'F') {
                Bytes header =
                        server.call(sample.charAt(0) + "F.SCANDUMP", "k", 0)
                                .asList()
                                .getLast()
                                .asBytes();
                seeds.add(Inputs.bytes(sample.charAt(0) + header.toLatin1() + "@@@4@@@abc"));
            }
            server.call("DEL", "k");
        }
        return seeds;
    }

    @Override
    public boolean run(byte[] input) {
        switch (format) {
            case PAYLOAD ->
                    server.tryCall("RESTORE", "k", 0, Payloads.appendFooter(input, Payloads.REDIS));
            case CHUNKS -> loadChunks(input);
            case COMMANDS -> runCommands(Inputs.text(input));
        }
        String exercise = EXERCISES.get(server.call("TYPE", "k").asText());
        if (exercise != null) {
            checkRoundTrip();
            runCommands(exercise);
            checkRoundTrip();
        }
        server.call("DEL", "k", "copy");
        DatasetExerciser.checkForLeaks(server);
        return exercise != null;
    }

    private void loadChunks(byte[] input) {
        if (input.length > 0) {
            String command = input[0] == 'B' ? "BF.LOADCHUNK" : "CF.LOADCHUNK";
            List<byte[]> parts = Inputs.split(Arrays.copyOfRange(input, 1, input.length));
            server.tryCall(command, "k", 1, parts.getFirst());
            for (int i = 2; i < parts.size(); i += 2) {
                server.tryCall(command, "k", parts.get(i - 1), parts.get(i));
            }
        }
    }

    private void runCommands(String commands) {
        for (byte[] command : Inputs.split(Inputs.bytes(commands))) {
            Object[] words = Inputs.text(command).split(" ", -1);
            String name = (String) words[0];
            if (COMMAND_NAME.matcher(name).matches() && isSmall()) {
                words[0] = "k";
                server.tryCall(name, words);
            }
        }
    }

    private boolean isSmall() {
        return !(server.call("MEMORY", "USAGE", "k") instanceof Result.Int(long bytes))
                || bytes <= MAX_EXERCISED_BYTES;
    }

    private void checkRoundTrip() {
        if (isSmall()) {
            Bytes payload = server.call("DUMP", "k").asBytes();
            server.call("RESTORE", "copy", 0, payload, "REPLACE");
            checkEqual(
                    payload,
                    server.call("DUMP", "copy").asBytes(),
                    "DUMP and RESTORE change the value");
        }
    }
}
