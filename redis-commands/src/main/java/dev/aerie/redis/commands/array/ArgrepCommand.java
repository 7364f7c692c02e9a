package dev.aerie.redis.commands.array;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.Type;

/** ARGREP. */
final class ArgrepCommand {
    private final RegexCache regexes = new RegexCache();

    void install(Registrar registrar) {
        registrar.add(
                ArrayFamily.declareRead("argrep", -6)
                        .summary(
                                "Returns the indexes in a range of an array whose elements match predicates.")
                        .syntax(
                                "key start end (EXACT string|MATCH string|GLOB pattern|RE pattern)... [AND|OR|LIMIT limit:integer|WITHVALUES|NOCASE]...")
                        .complexity("O(N*M) for N bytes in the range and predicates of M bytes")
                        .member(2)
                        .handler(this::searchRange));
    }

    private void searchRange(Call call, Db db, Reply reply) {
        long start = parseBound(call, 2);
        long end = parseBound(call, 3);
        var query = new GrepQuery(call, 4, db, regexes);
        try (var array = db.forRead(call.arg(1), Type.ARRAY)) {
            long last = array.length() - 1;
            var cursor = array.scan(call.is(2, "+") ? last : start, call.is(3, "+") ? last : end);
            reply.begin();
            long count = 0;
            while (count < query.getLimit() && cursor.next()) {
                if (query.matches(cursor.element())) {
                    count++;
                    if (query.isWithValues()) {
                        ArrayReplies.writePair(reply, cursor);
                    } else {
                        ArrayReplies.writeIndex(reply, cursor.index());
                    }
                }
            }
            reply.endArray(count);
        }
    }

    /** Returns 0 for {@code -}, and for {@code +}, which depends on the array. */
    private static long parseBound(Call call, int position) {
        return call.is(position, "-") || call.is(position, "+")
                ? 0
                : ArrayArguments.parseIndex(call, position);
    }
}
