package dev.aerie.modules.search.syntax;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.type.RdbFieldInput;
import dev.aerie.redis.api.type.RdbFieldOutput;

/** RDB strings that include a terminating zero byte, as most of RediSearch's do. */
public final class TerminatedStrings {
    private TerminatedStrings() {}

    public static void write(RdbFieldOutput out, Bytes string) {
        out.writeString(new BytesBuilder().append(string).append((byte) 0));
    }

    /** Returns a copy of the next string without its terminator. */
    public static Bytes read(RdbFieldInput in) {
        Bytes string = in.readString();
        if (string.isEmpty()) {
            throw new IllegalArgumentException(
                    "Expected a zero-terminated string, got an empty one");
        }
        return string.length() == 1 ? Bytes.EMPTY : string.slice(0, string.length() - 1).copy();
    }
}
