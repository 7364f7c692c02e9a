package dev.aerie.redis.commands.geo;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;

/**
 * Encodes a location as a 52-bit integer that interleaves the bits of its longitude and latitude
 * cell indexes (Morton order). The locations in a cell of any lower precision share a prefix, and
 * so form one score range.
 */
final class Geohash {
    /** The bits per axis. Twice as many fit a double exactly. */
    static final int MAX_PRECISION = 26;

    private static final String ALPHABET = "0123456789bcdefghjkmnpqrstuvwxyz";
    private static final int BITS_PER_CHARACTER = 5;

    /** The masks that spread 32 bits over the even positions of 64, in five doubling steps. */
    private static final long EVEN_BITS = 0x5555_5555_5555_5555L;

    private static final long EVEN_PAIRS = 0x3333_3333_3333_3333L;
    private static final long EVEN_NIBBLES = 0x0f0f_0f0f_0f0f_0f0fL;
    private static final long EVEN_BYTES = 0x00ff_00ff_00ff_00ffL;
    private static final long EVEN_SHORTS = 0x0000_ffff_0000_ffffL;

    private Geohash() {}

    static long encodeScore(GeoPoint point) {
        return encode(point, GeoAxis.LATITUDE);
    }

    /**
     * Returns the center of the cell that {@code score} encodes. ZADD may have stored any score.
     */
    static GeoPoint decodePoint(double score) {
        return new GeoPoint(
                GeoAxis.LONGITUDE.getCellCenter(compactBits(toBits(score) >>> 1), MAX_PRECISION),
                decodeLatitude(score));
    }

    static double decodeLatitude(double score) {
        return GeoAxis.LATITUDE.getCellCenter(compactBits(toBits(score)), MAX_PRECISION);
    }

    /**
     * Appends the standard 11-character geohash. The 52 bits fill ten characters, and the last is
     * "0".
     */
    static Bytes appendBase32(GeoPoint point, BytesBuilder text) {
        long bits = encode(point, GeoAxis.FULL_LATITUDE);
        for (int shift = 2 * MAX_PRECISION - BITS_PER_CHARACTER;
                shift >= 0;
                shift -= BITS_PER_CHARACTER) {
            text.append((byte) ALPHABET.charAt((int) (bits >>> shift) & (ALPHABET.length() - 1)));
        }
        return text.append((byte) ALPHABET.charAt(0));
    }

    static long interleave(long column, long row) {
        return spreadBits(column) << 1 | spreadBits(row);
    }

    private static long encode(GeoPoint point, GeoAxis latitude) {
        return interleave(
                GeoAxis.LONGITUDE.getCellIndex(point.longitude(), MAX_PRECISION),
                latitude.getCellIndex(point.latitude(), MAX_PRECISION));
    }

    private static long toBits(double score) {
        return Math.max((long) score, 0);
    }

    // Long.expand and Long.compress do the same, but in a slow loop on most Arm processors.
    private static long spreadBits(long number) {
        long bits = (number | number << 16) & EVEN_SHORTS;
        bits = (bits | bits << 8) & EVEN_BYTES;
        bits = (bits | bits << 4) & EVEN_NIBBLES;
        bits = (bits | bits << 2) & EVEN_PAIRS;
        return (bits | bits << 1) & EVEN_BITS;
    }

    private static long compactBits(long interleaved) {
        long bits = interleaved & EVEN_BITS;
        bits = (bits | bits >>> 1) & EVEN_PAIRS;
        bits = (bits | bits >>> 2) & EVEN_NIBBLES;
        bits = (bits | bits >>> 4) & EVEN_BYTES;
        bits = (bits | bits >>> 8) & EVEN_SHORTS;
        return Integer.toUnsignedLong((int) (bits | bits >>> 16));
    }
}
