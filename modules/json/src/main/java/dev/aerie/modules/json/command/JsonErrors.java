package dev.aerie.modules.json.command;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;

/** The error replies that several commands share, with RedisJSON's texts. Some have no code. */
final class JsonErrors {
    private JsonErrors() {}

    static CommandException missingKey() {
        return Errors.of("could not perform this operation on a key that doesn't exist");
    }

    static CommandException missingPath() {
        return Errors.of("Path does not exist");
    }

    static CommandException missingPathOr(String alternative) {
        return Errors.of("Path does not exist or " + alternative);
    }

    static CommandException wrongKind(String expected) {
        return new CommandException("WRONGTYPE wrong type of path value - expected " + expected);
    }

    static CommandException tooDeep() {
        return Errors.of("recursion limit exceeded");
    }

    /** Returns the argument at {@code index}, or throws if there is none. */
    static Bytes requireArgument(Call call, int index) {
        if (index >= call.count()) {
            throw Errors.wrongArity(call.command());
        }
        return call.arg(index);
    }

    static long parseInteger(Bytes text) {
        if (!Longs.isValid(text)) {
            throw new CommandException("Couldn't parse as integer");
        }
        return Longs.parse(text);
    }
}
