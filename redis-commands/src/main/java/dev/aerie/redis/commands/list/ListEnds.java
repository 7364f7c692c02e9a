package dev.aerie.redis.commands.list;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.value.ListValue.End;

/** Maps the LEFT and RIGHT ends of a list to keywords, keyspace events and pop commands. */
final class ListEnds {
    private static final KeyEvent LPUSH = KeyEvent.list("lpush");
    private static final KeyEvent RPUSH = KeyEvent.list("rpush");
    private static final KeyEvent LPOP = KeyEvent.list("lpop");
    private static final KeyEvent RPOP = KeyEvent.list("rpop");

    private ListEnds() {}

    static End parse(Args args, int index) {
        if (args.is(index, "LEFT")) {
            return End.LEFT;
        }
        if (args.is(index, "RIGHT")) {
            return End.RIGHT;
        }
        throw Errors.syntax();
    }

    /** Returns "head" or "tail", for a command summary. */
    static String describe(End end) {
        return end == End.LEFT ? "head" : "tail";
    }

    static KeyEvent getPushEvent(End end) {
        return end == End.LEFT ? LPUSH : RPUSH;
    }

    static KeyEvent getPopEvent(End end) {
        return end == End.LEFT ? LPOP : RPOP;
    }

    static String getPopCommand(End end) {
        return end == End.LEFT ? "LPOP" : "RPOP";
    }
}
