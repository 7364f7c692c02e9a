package dev.aerie.modules.json.text;

/** A parser that takes its input in pieces, and reports values to a {@code DocumentBuilder}. */
public interface IncrementalParser {
    /**
     * Parses all complete tokens in a range of {@code input}, and returns the offset after them.
     * The next call must start with the bytes from that offset on.
     *
     * @param isLast whether the input ends with this range
     * @throws dev.aerie.redis.api.CommandException if the input is not exactly one valid value
     */
    int parse(byte[] input, int from, int to, boolean isLast);
}
