package dev.aerie.modules.json.rdb;

import dev.aerie.modules.json.document.DocumentBuilder;
import dev.aerie.modules.json.document.Strings;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.RdbFieldInput;

/**
 * Reads encoding version 0, of RedisJSON 1: for each value a type code, and fields for its content.
 */
final class TreeReader implements FieldReader {
    private static final int NULL = 0x01;
    private static final int STRING = 0x02;
    private static final int DOUBLE = 0x04;
    private static final int INTEGER = 0x08;
    private static final int BOOLEAN = 0x10;
    private static final int OBJECT = 0x20;
    private static final int ARRAY = 0x40;
    private static final int NAME = 0x80;

    private final DocumentBuilder builder;
    private final CountedContainers containers;

    TreeReader(DocumentBuilder builder) {
        this.builder = builder;
        containers = new CountedContainers(builder);
    }

    @Override
    public boolean readSlice(RdbFieldInput in) {
        while (!containers.isComplete() && in.request(2)) {
            long type = in.readUnsigned();
            check((type == NAME) == builder.expectsName(), type);
            if (type == OBJECT || type == ARRAY) {
                containers.begin(type == OBJECT, in.readUnsigned());
            } else {
                readScalar(type, in);
                containers.countValue();
            }
        }
        return containers.isComplete();
    }

    private void readScalar(long type, RdbFieldInput in) {
        switch (Math.clamp(type, 0, NAME + 1)) {
            case NULL -> builder.addNull();
            case INTEGER -> builder.addInteger(in.readSigned());
            case BOOLEAN -> builder.addBoolean(in.readString().is("1"));
            case STRING, NAME -> {
                Bytes string = in.readString();
                check(Strings.isValidUtf8(string), type);
                builder.addString(string);
            }
            case DOUBLE -> {
                double number = in.readDouble();
                check(Double.isFinite(number), type);
                builder.addShortestDouble(number);
            }
            default -> check(false, type);
        }
    }

    private static void check(boolean condition, long type) {
        if (!condition) {
            throw Errors.of("invalid or misplaced JSON node of type " + type);
        }
    }
}
