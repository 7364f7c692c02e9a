package dev.aerie.redis.api.host;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import java.util.List;

/** The reply of a command that was invoked from Java. It owns its bytes, so it may be retained. */
public sealed interface Result {
    record Nil() implements Result {}

    record Int(long value) implements Result {}

    record Bulk(Bytes bytes) implements Result {}

    /** A simple string, with one character for each byte. {@link #asText} decodes it as UTF-8. */
    record Status(String text) implements Result {}

    /** An error among the items of an array. */
    record Failure(String text) implements Result {}

    record Array(List<Result> items) implements Result {}

    default boolean isNil() {
        return this instanceof Nil;
    }

    /** Returns an integer reply, or parses a string reply as one. */
    default long asLong() {
        return switch (this) {
            case Int(long value) -> value;
            case Bulk(Bytes bytes) when Longs.isValid(bytes) -> Longs.parse(bytes);
            default -> throw Errors.notAnInteger();
        };
    }

    /** A string, a status, or the digits of an integer. */
    default Bytes asBytes() {
        return switch (this) {
            case Bulk(Bytes bytes) -> bytes;
            case Status(String text) -> Bytes.ofLatin1(text);
            case Int(long value) -> Bytes.of(value);
            default -> throw new IllegalStateException("Expected a string reply, got " + this);
        };
    }

    /** As {@link #asBytes}, read as UTF-8. */
    default String asText() {
        return asBytes().toString();
    }

    default List<Result> asList() {
        if (this instanceof Array(List<Result> items)) {
            return items;
        }
        throw new IllegalStateException("Expected an array reply, got " + this);
    }

    /** Writes this result to {@code reply}. */
    default void writeTo(Reply reply) {
        switch (this) {
            case Nil() -> reply.nullValue();
            case Int(long value) -> reply.integer(value);
            case Bulk(Bytes bytes) -> reply.bulk(bytes);
            case Status(String text) -> reply.status(text);
            case Failure(String text) -> reply.error(text);
            case Array(List<Result> items) -> {
                reply.array(items.size());
                items.forEach(item -> item.writeTo(reply));
            }
        }
    }
}
