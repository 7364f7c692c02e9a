package dev.aerie.bench.data;

import static dev.aerie.bench.data.DataStrings.formatKey;
import static dev.aerie.bench.data.DataStrings.formatMember;

import dev.aerie.bench.client.RequestBuffer;
import dev.aerie.bench.server.ServerSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;

/**
 * The probabilistic types, with the commands that create and fill a value for a number of items.
 */
public enum SketchType {
    BF,
    CF,
    CMS,
    TOPK,
    TDIGEST;

    /** Makes the Redis peer load RedisBloom. */
    public static final String PEER_MODULE_FLAG =
            ServerSpec.createModuleFlag("redis", "redisbloom.so");

    private static final int ITEMS_PER_COMMAND = 500;

    /** From this number of items on, a value gets the parameters of a large one. */
    private static final int LARGE_ITEM_COUNT = 10_000;

    public String getLabel() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns the item or the t-digest observation with {@code index}. */
    public String formatItem(int index) {
        return this == TDIGEST
                ? Double.toString(new SplittableRandom(index).nextInt(10_000_000) / 1000.0)
                : formatMember(index);
    }

    /**
     * Renders a value that is sized for {@code capacity} items, and holds the first {@code
     * itemCount}.
     */
    public void renderValue(RequestBuffer out, String key, int capacity, int itemCount) {
        boolean isLarge = capacity >= LARGE_ITEM_COUNT;
        switch (this) {
            case BF -> out.add("BF.RESERVE", key, 0.01, capacity);
            case CF -> out.add("CF.RESERVE", key, 2L * capacity);
            case CMS -> out.add("CMS.INITBYDIM", key, isLarge ? capacity / 10 : capacity, 5);
            case TOPK ->
                    out.add(
                            "TOPK.RESERVE",
                            key,
                            isLarge ? 1_000 : 10,
                            isLarge ? capacity / 100 : 8,
                            7,
                            0.9);
            case TDIGEST -> out.add("TDIGEST.CREATE", key, "COMPRESSION", isLarge ? 1_000 : 100);
        }
        for (int from = 0; from < itemCount; from += ITEMS_PER_COMMAND) {
            var command =
                    new ArrayList<Object>(
                            switch (this) {
                                case BF -> List.of("BF.MADD", key);
                                case CF -> List.of("CF.INSERT", key, "ITEMS");
                                case CMS -> List.of("CMS.INCRBY", key);
                                case TOPK -> List.of("TOPK.ADD", key);
                                case TDIGEST -> List.of("TDIGEST.ADD", key);
                            });
            for (int index = from; index < Math.min(from + ITEMS_PER_COMMAND, itemCount); index++) {
                command.addAll(
                        this == CMS ? List.of(formatItem(index), 1) : List.of(formatItem(index)));
            }
            out.add(command.toArray());
        }
    }

    /** Returns a generator of one value for each key index. */
    public DataGenerator createKeyGenerator(int capacity, int itemCount) {
        return DataGenerator.perItem(
                (out, index) -> renderValue(out, formatKey(index), capacity, itemCount));
    }
}
