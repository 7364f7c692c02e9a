package dev.aerie.redis.testkit;

import static java.util.stream.Collectors.joining;

import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.stream.IntStream;

/** Compares a reply with a plain Java value. See {@link Client#expect}. */
final class ExpectedReply {
    private ExpectedReply() {}

    static boolean matches(Object expected, Frame reply) {
        if (reply.isNull() || expected == null) {
            return reply.isNull() && expected == null;
        }
        return switch (expected) {
            case Integer _, Long _ ->
                    reply.type() == ':' && reply.text().equals(expected.toString());
            case Boolean truth -> reply.type() == '#' && reply.text().equals(truth ? "t" : "f");
            case Double number ->
                    reply.type() == ','
                            && number.equals(
                                    Double.valueOf(reply.text().replace("inf", "Infinity")));
            case String text -> "+$=(".indexOf(reply.type()) >= 0 && hasText(reply, text);
            case byte[] _, Bytes _ ->
                    reply.type() == '$' && reply.bytes().equals(CommandArguments.of(expected));
            case List<?> items ->
                    reply.isAggregate()
                            && reply.items().size() == items.size()
                            && IntStream.range(0, items.size())
                                    .allMatch(i -> matches(items.get(i), reply.item(i)));
            default -> throw new IllegalArgumentException("no reply is a " + expected.getClass());
        };
    }

    private static boolean hasText(Frame reply, String text) {
        return reply.type() == '='
                ? reply.text().equals(text)
                : reply.bytes().equals(Bytes.of(text));
    }

    static String describe(Object expected) {
        return switch (expected) {
            case String _, byte[] _, Bytes _ -> Frame.quote(CommandArguments.of(expected));
            case List<?> items ->
                    items.stream().map(ExpectedReply::describe).collect(joining(", ", "[", "]"));
            case null, default -> String.valueOf(expected);
        };
    }
}
