package dev.aerie.bench.data;

import static dev.aerie.bench.data.CollectionType.ELEMENT_BYTES;
import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.formatMember;
import static dev.aerie.bench.data.DataStrings.generateValue;

import dev.aerie.bench.client.RequestBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Generates sets whose members have TTLs, template hashes and compressible lists. */
public final class MemberData {
    public static final int TTL_SECONDS = 86_400;

    /** The server flags that compress the interior nodes of lists. */
    public static final List<String> LIST_COMPRESSION_FLAGS = List.of("--list-compress-depth", "1");

    private static final String FIELDSET = "fieldset";

    private MemberData() {}

    /** Returns a generator whose items are sets of {@code memberCount} members with TTLs. */
    public static DataGenerator createExpiringSets(int memberCount) {
        return DataGenerator.perItem((out, index) ->
                createExpiringMembers(formatKey(index)).render(out, 0, memberCount));
    }

    /** Returns a generator whose items are the members, with TTLs, of the set at {@code key}. */
    public static DataGenerator createExpiringMembers(String key) {
        return (out, from, to) -> {
            var arguments =
                    new ArrayList<Object>(
                            List.of("SADDEX", key, "EX", TTL_SECONDS, "MEMBERS", to - from));
            IntStream.range(from, to).forEach(index -> arguments.add(formatMember(index)));
            out.add(arguments.toArray());
        };
    }

    /** Returns a generator whose items are hashes that share {@code fieldCount} field names. */
    public static DataGenerator createTemplateHashes(int fieldCount) {
        return new DataGenerator() {
            @Override
            public void renderConnectionSetup(RequestBuffer out) {
                var arguments = new ArrayList<Object>(List.of("HIMPORT", "PREPARE", FIELDSET));
                IntStream.range(0, fieldCount).forEach(index -> arguments.add(formatMember(index)));
                out.add(arguments.toArray());
            }

            @Override
            public void render(RequestBuffer out, int from, int to) {
                renderConnectionSetup(out);
                IntStream.range(from, to).forEach(index -> renderImport(out, index, fieldCount));
            }
        };
    }

    /** Renders the HIMPORT SET of the key at {@code keyIndex}. */
    public static void renderImport(RequestBuffer out, int keyIndex, int fieldCount) {
        var arguments =
                new ArrayList<Object>(List.of("HIMPORT", "SET", formatKey(keyIndex), FIELDSET));
        IntStream.range(0, fieldCount)
                .forEach(field -> arguments.add(generateValue(keyIndex + field, ELEMENT_BYTES)));
        out.add(arguments.toArray());
    }
}
