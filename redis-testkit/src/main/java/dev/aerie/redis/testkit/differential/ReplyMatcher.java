package dev.aerie.redis.testkit.differential;

import dev.aerie.redis.testkit.Frame;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/** Decides whether two unequal replies are equivalent, where Redis leaves something unspecified. */
@FunctionalInterface
public interface ReplyMatcher {
    /** Byte for byte. */
    ReplyMatcher EXACT = Frame::equals;

    /** The same elements in any order. */
    ReplyMatcher UNORDERED = comparing(reply -> normalizeOrder(reply, 1));

    /** The same pairs in any order, whether they come flat, nested or as a map. */
    ReplyMatcher PAIRS = comparing(reply -> normalizeOrder(reply, isNested(reply) ? 1 : 2));

    /** The same types and sizes throughout, with any content. */
    ReplyMatcher SHAPE = comparingLeaves((_, _) -> true);

    /** The same type at the top, with any size and content. */
    ReplyMatcher KIND = comparing(reply -> List.of(reply.type(), reply.isNull()));

    /** Times in seconds, with a tolerance for the delay between the two servers. */
    ReplyMatcher SECONDS = comparingIntegersWithin(30);

    /** As {@link #SECONDS}, in milliseconds. */
    ReplyMatcher MILLIS = comparingIntegersWithin(30_000);

    /** Numbers that are the same to 17 significant digits. */
    ReplyMatcher DIGITS = comparingLeaves(ReplyMatcher::haveSameDigits);

    /** Equal, except that Valkey may store a score of -0 as 0. */
    ReplyMatcher UNSIGNED_ZERO =
            comparingLeaves(
                    (aerie, valkey) -> aerie.text().equals("-0") && valkey.text().equals("0"));

    /**
     * Replies of OBJECT ENCODING, in which older peers call a large sorted set {@code skiplist}.
     */
    ReplyMatcher ENCODING =
            (aerie, redis) ->
                    !RedisPeer.isAtLeast("8.12")
                            && aerie.toString()
                                    .equals(redis.toString().replace("skiplist", "btree"));

    /**
     * The matchers by their name in a template. Those for scans need a COUNT that completes the
     * scan.
     */
    Map<String, ReplyMatcher> BY_NAME =
            Map.of(
                    "unordered",
                    UNORDERED,
                    "pairs",
                    PAIRS,
                    "shape",
                    SHAPE,
                    "kind",
                    KIND,
                    "seconds",
                    SECONDS,
                    "millis",
                    MILLIS,
                    "digits",
                    DIGITS,
                    "encoding",
                    ENCODING,
                    "scan",
                    comparingScanReplies(1),
                    "scan-pairs",
                    comparingScanReplies(2));

    /** Called only for unequal replies, and never for an error, which must match exactly. */
    boolean matches(Frame aerie, Frame redis);

    /** Matches replies for which {@code normalizer} returns equal results. */
    static ReplyMatcher comparing(Function<Frame, Object> normalizer) {
        return (aerie, redis) -> normalizer.apply(aerie).equals(normalizer.apply(redis));
    }

    /** Requires equal types and sizes, and applies {@code leafMatcher} to unequal scalar values. */
    static ReplyMatcher comparingLeaves(ReplyMatcher leafMatcher) {
        return (aerie, redis) -> {
            if (!KIND.matches(aerie, redis) || aerie.items().size() != redis.items().size()) {
                return false;
            }
            if (!aerie.isAggregate()) {
                return aerie.equals(redis)
                        || (!aerie.isError() && leafMatcher.matches(aerie, redis));
            }
            return IntStream.range(0, aerie.items().size())
                    .allMatch(i ->
                            comparingLeaves(leafMatcher).matches(aerie.item(i), redis.item(i)));
        };
    }

    private static ReplyMatcher comparingIntegersWithin(long tolerance) {
        return comparingLeaves((aerie, redis) ->
                aerie.type() == ':'
                        && Math.min(aerie.asLong(), redis.asLong()) > 0
                        && Math.abs(aerie.asLong() - redis.asLong()) <= tolerance);
    }

    /** Redis may return an element twice. {@code groupSize} is 2 for elements with values. */
    private static ReplyMatcher comparingScanReplies(int groupSize) {
        return (aerie, redis) ->
                KIND.matches(aerie, redis)
                        && aerie.item(0).equals(redis.item(0))
                        && sortGroups(aerie.item(1), groupSize)
                                .equals(
                                        sortGroups(redis.item(1), groupSize).stream()
                                                .distinct()
                                                .toList());
    }

    private static boolean haveSameDigits(Frame aerie, Frame redis) {
        var expected = new BigDecimal(redis.text());
        BigDecimal error = new BigDecimal(aerie.text()).subtract(expected).abs();
        return error.compareTo(expected.abs().max(BigDecimal.ONE).movePointLeft(16)) <= 0;
    }

    private static boolean isNested(Frame reply) {
        return !reply.items().isEmpty() && reply.item(0).isAggregate();
    }

    private static Object normalizeOrder(Frame reply, int groupSize) {
        if (!reply.isAggregate()) {
            return reply;
        }
        return List.of(reply.type(), sortGroups(reply, groupSize));
    }

    private static List<String> sortGroups(Frame reply, int groupSize) {
        return reply.items().stream()
                .gather(Gatherers.windowFixed(groupSize))
                .map(List::toString)
                .sorted()
                .toList();
    }
}
