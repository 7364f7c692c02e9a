package dev.aerie.redis.commands.geo;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;

/** Parses distance units and formats distances. */
final class Distances {
    private static final int DECIMALS = 4;
    private static final int SCALE = 10_000;

    private Distances() {}

    /** Parses the unit at {@code index}, and returns its length in meters. */
    static double parseUnit(Args args, int index) {
        if (args.is(index, "M")) {
            return 1;
        } else if (args.is(index, "KM")) {
            return 1_000;
        } else if (args.is(index, "FT")) {
            return 0.3048;
        } else if (args.is(index, "MI")) {
            return 1_609.34;
        }
        throw Errors.of("unsupported unit provided. please use M, KM, FT, MI");
    }

    /** Replaces the builder's content with the distance, rounded to four decimals. */
    static Bytes formatDistance(double distance, BytesBuilder text) {
        long scaled = (long) Math.rint(distance * SCALE);
        // The leading 1 preserves the fraction's leading zeros, and is overwritten by the point.
        text.clear().appendLong(scaled / SCALE).appendLong(SCALE + scaled % SCALE);
        text.array()[text.length() - DECIMALS - 1] = '.';
        return text;
    }
}
