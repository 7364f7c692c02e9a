package dev.aerie.modules.json.text;

import dev.aerie.modules.json.document.DocumentBuilder;
import dev.aerie.modules.json.document.Strings;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Parses the argument of {@code FORMAT BSON}, whose value is the first field of a BSON document.
 */
public final class BsonParser {
    private static final int END = 0;
    private static final int DOUBLE = 1;
    private static final int STRING = 2;
    private static final int DOCUMENT = 3;
    private static final int ARRAY = 4;
    private static final int BOOLEAN = 8;
    private static final int NULL = 10;
    private static final int INT32 = 16;
    private static final int INT64 = 18;

    private final DocumentBuilder builder;
    private final Bytes bson;
    private final ByteBuffer in;

    private BsonParser(Bytes bson, DocumentBuilder builder) {
        this.builder = builder;
        this.bson = bson;
        in =
                ByteBuffer.wrap(bson.array(), bson.offset(), bson.length())
                        .slice()
                        .order(ByteOrder.LITTLE_ENDIAN);
    }

    public static void parse(Bytes bson, DocumentBuilder builder) {
        try {
            new BsonParser(bson, builder).parseFirstField();
        } catch (BufferUnderflowException _) {
            throw Errors.of("invalid BSON: the input ends within a value");
        }
    }

    private void parseFirstField() {
        check(in.getInt() <= bson.length(), "the document is longer than the input");
        int type = in.get();
        if (type == END) {
            builder.addNull();
        } else {
            readName();
            parseValue(type);
        }
    }

    private void parseValue(int type) {
        switch (type) {
            case DOUBLE -> {
                double number = in.getDouble();
                check(Double.isFinite(number), "a double is not finite");
                builder.addShortestDouble(number);
            }
            case STRING -> builder.addString(readString(in.getInt() - 1));
            case DOCUMENT, ARRAY -> parseContainer(type == DOCUMENT);
            case BOOLEAN -> builder.addBoolean(in.get() != 0);
            case NULL -> builder.addNull();
            case INT32 -> builder.addInteger(in.getInt());
            case INT64 -> builder.addInteger(in.getLong());
            default -> throw Errors.of("invalid BSON: type " + type + " has no JSON equivalent");
        }
    }

    private void parseContainer(boolean isObject) {
        check(builder.tryBeginContainer(isObject), "recursion limit exceeded");
        long expectedEnd = (long) in.position() + in.getInt();
        for (int type = in.get(); type != END; type = in.get()) {
            Bytes name = readName();
            if (isObject) {
                builder.addString(name);
            }
            parseValue(type);
        }
        check(in.position() == expectedEnd, "a document's length does not match its fields");
        builder.endContainer();
    }

    private Bytes readName() {
        return readString(bson.indexOf('\0', in.position()) - in.position());
    }

    private Bytes readString(int length) {
        check(length >= 0 && length < in.remaining(), "a string exceeds the input");
        Bytes string = bson.slice(in.position(), in.position() + length);
        in.position(in.position() + length);
        check(
                in.get() == 0 && Strings.isValidUtf8(string),
                "a string is not zero-terminated UTF-8");
        return string;
    }

    private static void check(boolean condition, String problem) {
        if (!condition) {
            throw Errors.of("invalid BSON: " + problem);
        }
    }
}
