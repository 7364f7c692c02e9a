package dev.aerie.modules.json.command;

import dev.aerie.modules.json.document.Buffer;
import dev.aerie.modules.json.document.JsonValue;
import dev.aerie.modules.json.document.Kind;
import dev.aerie.modules.json.text.JsonWriter;
import dev.aerie.modules.json.text.Layout;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Writes JSON values as replies. */
final class Replies {
    private final Buffer text;
    private final JsonWriter writer;

    /** {@code memoryReserver} is charged before the text's buffer grows, and may throw. */
    Replies(LongConsumer memoryReserver) {
        text =
                new Buffer() {
                    @Override
                    protected void beforeGrowth(int capacity) {
                        memoryReserver.accept(capacity);
                    }
                };
        writer = new JsonWriter(text);
    }

    void release() {
        text.clear();
    }

    /** Replies with the JSON text of {@code value}. */
    void writeText(JsonValue value, @Nullable Layout layout, Reply reply) {
        reset(layout);
        writer.write(value);
        reply.bulk(text);
    }

    /** Replies with the JSON text of an array of {@code values}. */
    void writeArrayText(List<JsonValue> values, @Nullable Layout layout, Reply reply) {
        reset(layout);
        writer.writeArray(values);
        reply.bulk(text);
    }

    private void reset(@Nullable Layout layout) {
        text.setLength(0);
        writer.reset(layout);
    }

    void writeInFormat(JsonValue value, ReplyFormat format, @Nullable Layout layout, Reply reply) {
        Kind kind = value.getKind();
        if (format == ReplyFormat.STRINGS
                || (format == ReplyFormat.EXPAND1 && (kind.isContainer() || kind == Kind.STRING))) {
            writeText(value, layout, reply);
        } else {
            writeExpanded(value, reply);
        }
    }

    /** Replies with {@code value} as RESP3 types. */
    static void writeExpanded(JsonValue value, Reply reply) {
        switch (value.getKind()) {
            case NULL -> reply.nullValue();
            case BOOLEAN -> reply.bool(value.getBoolean());
            case INTEGER -> reply.integer(value.getLong());
            case UNSIGNED, DOUBLE -> reply.number(value.getDouble());
            case STRING -> reply.bulk(value.getString());
            case ARRAY, OBJECT -> {
                if (value.getKind() == Kind.ARRAY) {
                    reply.array(value.getSize());
                } else {
                    reply.map(value.getSize());
                }
                writeChildren(value, reply, Replies::writeExpanded);
            }
        }
    }

    /**
     * Replies as JSON.RESP does, where a container is an array that starts with its opening
     * bracket.
     */
    static void writeResp(JsonValue value, Reply reply) {
        switch (value.getKind()) {
            case BOOLEAN -> reply.status(String.valueOf(value.getBoolean()));
            case ARRAY, OBJECT -> {
                boolean isArray = value.getKind() == Kind.ARRAY;
                reply.array(1 + (isArray ? 1L : 2L) * value.getSize());
                reply.status(isArray ? "[" : "{");
                writeChildren(value, reply, Replies::writeResp);
            }
            default -> writeExpanded(value, reply);
        }
    }

    private static void writeChildren(
            JsonValue container, Reply reply, BiConsumer<JsonValue, Reply> valueWriter) {
        for (JsonValue.Children children = container.iterate(0); children.advance(); ) {
            Bytes name = children.getName();
            if (name != null) {
                reply.bulk(name);
            }
            valueWriter.accept(children.getValue(), reply);
        }
    }

    /** Replies with an array that has a null for each of {@code values} that is null. */
    static void writeEach(
            List<? extends @Nullable JsonValue> values,
            Reply reply,
            BiConsumer<JsonValue, Reply> valueWriter) {
        reply.array(values.size());
        for (JsonValue value : values) {
            writeOrNull(value, reply, valueWriter);
        }
    }

    static void writeOrNull(
            @Nullable JsonValue value, Reply reply, BiConsumer<JsonValue, Reply> valueWriter) {
        if (value == null) {
            reply.nullValue();
        } else {
            valueWriter.accept(value, reply);
        }
    }

    /** Returns the match that a legacy path stands for. */
    static JsonValue requireFirst(List<JsonValue> matches) {
        if (matches.isEmpty()) {
            throw JsonErrors.missingPath();
        }
        return matches.getFirst();
    }
}
