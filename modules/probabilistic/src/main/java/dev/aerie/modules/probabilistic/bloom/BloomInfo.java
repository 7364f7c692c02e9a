package dev.aerie.modules.probabilistic.bloom;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Reply;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The replies of BF.INFO and BF.DEBUG. */
final class BloomInfo {
    // The overhead that Redis includes in a filter's size, which is no less than here.
    private static final int FILTER_OVERHEAD_BYTES = 32;
    private static final int SUB_FILTER_OVERHEAD_BYTES = 64;

    private static final int RATIO_DIGITS = 6;
    private static final int MIN_PLAIN_EXPONENT = -4;

    private enum Field {
        CAPACITY("Capacity"),
        SIZE("Size"),
        FILTERS("Number of filters"),
        ITEMS("Number of items inserted"),
        EXPANSION("Expansion rate");

        private final String label;

        Field(String label) {
            this.label = label;
        }
    }

    private BloomInfo() {}

    static void replyWithInfo(Call call, BloomHeader header, Reply reply) {
        if (call.count() == 2) {
            reply.map(Field.values().length);
            for (Field field : Field.values()) {
                reply.status(field.label);
                replyWithValue(field, header, reply);
            }
            return;
        }
        Field field =
                Stream.of(Field.values())
                        .filter(candidate -> call.is(2, candidate.name()))
                        .findAny()
                        .orElseThrow(() -> new CommandException("Invalid information value"));
        if (reply.isResp3()) {
            reply.map(1);
            reply.status(field.label);
        } else {
            reply.array(1);
        }
        replyWithValue(field, header, reply);
    }

    private static void replyWithValue(Field field, BloomHeader header, Reply reply) {
        if (field == Field.EXPANSION && (header.options() & BloomFilter.NON_SCALING) != 0) {
            reply.nullValue();
            return;
        }
        reply.integer(
                switch (field) {
                    case CAPACITY -> sum(header, SubFilter::capacity);
                    case SIZE ->
                            FILTER_OVERHEAD_BYTES
                                    + sum(
                                            header,
                                            filter ->
                                                    SUB_FILTER_OVERHEAD_BYTES + filter.byteCount());
                    case FILTERS -> header.filters().size();
                    case ITEMS -> sum(header, SubFilter::itemCount);
                    case EXPANSION -> header.expansion();
                });
    }

    private static long sum(BloomHeader header, ToLongFunction<SubFilter> property) {
        return header.filters().stream().mapToLong(property).sum();
    }

    static void replyWithSubFilters(BloomHeader header, Reply reply) {
        reply.array(1L + header.filters().size());
        reply.bulk("size:" + sum(header, SubFilter::itemCount));
        for (SubFilter filter : header.filters()) {
            reply.bulk(
                    "bytes:%s bits:%s hashes:%s hashwidth:%s capacity:%s size:%s ratio:%s"
                            .formatted(
                                    filter.byteCount(),
                                    filter.getBitCount(),
                                    filter.hashCount(),
                                    (header.options() & BloomFilter.HASH_64) != 0
                                            ? Long.SIZE
                                            : Integer.SIZE,
                                    filter.capacity(),
                                    filter.itemCount(),
                                    formatRatio(filter.errorRate())));
        }
    }

    /** Formats a number below 1 as C's {@code %g} does. */
    private static String formatRatio(double ratio) {
        BigDecimal rounded =
                new BigDecimal(ratio)
                        .round(new MathContext(RATIO_DIGITS, RoundingMode.HALF_EVEN))
                        .stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        return exponent >= MIN_PLAIN_EXPONENT
                ? rounded.toPlainString()
                : rounded.movePointRight(-exponent).toPlainString()
                        + (exponent > -10 ? "e-0" : "e-")
                        + -exponent;
    }
}
