package dev.aerie.bench.data;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.formatMember;
import static dev.aerie.bench.data.DataStrings.generateValue;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/** The collection types and their data generators. Members and values are 16 bytes long. */
public enum CollectionType {
    HASH("HSET"),
    LIST("RPUSH"),
    SET("SADD"),
    ZSET("ZADD"),
    STREAM("XADD");

    public static final int ELEMENT_BYTES = 16;

    /** The exclusive upper bound of the integer scores. */
    public static final int SCORE_LIMIT = 1_000_000_000;

    private final String addCommand;

    CollectionType(String addCommand) {
        this.addCommand = addCommand;
    }

    public String getLabel() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns a generator whose items are the elements of the collection at {@code key}. */
    public DataGenerator createElementGenerator(String key) {
        if (this == STREAM) {
            return DataGenerator.perItem((out, index) ->
                    out.add(
                            addCommand,
                            key,
                            index + 1,
                            "field",
                            generateValue(index, ELEMENT_BYTES)));
        }
        return (out, from, to) -> {
            var arguments = new ArrayList<Object>(List.of(addCommand, key));
            for (int index = from; index < to; index++) {
                arguments.addAll(getElementArguments(index));
            }
            out.add(arguments.toArray());
        };
    }

    /** Returns a generator whose items are keys, each with {@code elementCount} elements. */
    public DataGenerator createKeyGenerator(int elementCount) {
        return DataGenerator.perItem((out, index) ->
                createElementGenerator(formatKey(index)).render(out, 0, elementCount));
    }

    private List<Object> getElementArguments(int index) {
        return switch (this) {
            case HASH -> List.of(formatMember(index), generateValue(index, ELEMENT_BYTES));
            case LIST, SET, STREAM -> List.of(formatMember(index));
            case ZSET ->
                    List.of(new SplittableRandom(index).nextInt(SCORE_LIMIT), formatMember(index));
        };
    }
}
