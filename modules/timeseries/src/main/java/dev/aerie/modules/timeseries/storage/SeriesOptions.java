package dev.aerie.modules.timeseries.storage;

/**
 * The options of TS.CREATE, other than the labels.
 *
 * @param retentionMillis how far a sample may lie behind the last one, or 0 for no limit
 * @param chunkSize the nominal size of a new chunk, in bytes
 */
public record SeriesOptions(
        long retentionMillis,
        int chunkSize,
        boolean isUncompressed,
        DuplicatePolicy duplicatePolicy,
        long ignoreMaxTimeDiff,
        double ignoreMaxValueDiff) {
    public static final int MIN_CHUNK_SIZE = 48;
    public static final int MAX_CHUNK_SIZE = 1 << 20;
    public static final String CHUNK_SIZE_REQUIREMENT =
            "CHUNK_SIZE value must be a multiple of 8 in the range ["
                    + MIN_CHUNK_SIZE
                    + " .. "
                    + MAX_CHUNK_SIZE
                    + "]";

    public static boolean isValidChunkSize(long size) {
        return size >= MIN_CHUNK_SIZE && size <= MAX_CHUNK_SIZE && size % Long.BYTES == 0;
    }

    public String getEncodingName() {
        return isUncompressed ? "uncompressed" : "compressed";
    }
}
