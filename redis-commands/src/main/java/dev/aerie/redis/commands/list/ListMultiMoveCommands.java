package dev.aerie.redis.commands.list;

import static dev.aerie.redis.api.Flag.BLOCKING;
import static dev.aerie.redis.commands.list.ListMoveCommands.declareMove;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.Timeouts;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ListValue.End;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.commands.common.BlockingCalls;
import dev.aerie.redis.commands.common.ElementBuffer;
import dev.aerie.redis.commands.common.MultiPopArguments;

/**
 * LMOVEM and BLMOVEM, which move several elements and reply with them in their destination order.
 *
 * <p>BULK keeps the order of the elements, and OBO (one by one) gives the order of repeated pops
 * and pushes. They differ only if both ends are the same, where OBO reverses the elements.
 */
final class ListMultiMoveCommands {
    private static final String KEYS_AND_ENDS = ListMoveCommands.KEYS + ListMoveCommands.ENDS;
    private static final String OPTIONS =
            " [(COUNT count:integer|EXACTLY exactly:integer) (OBO|BULK)]";
    private static final String COMPLEXITY = "O(N) for N elements moved";

    /** The moved elements in the order of popping. The destination may be the source. */
    private final ElementBuffer elements = new ElementBuffer();

    // The options of the call that is running.
    private long minCount;
    private long maxCount;
    private boolean oneByOne;

    void install(Registrar registrar) {
        registrar.add(
                declareMove("lmovem", -5, "8.10.0")
                        .summary(
                                "Moves several elements from either end of a list to either end of another.")
                        .syntax(KEYS_AND_ENDS + OPTIONS)
                        .complexity(COMPLEXITY)
                        .handler(this::lmovem),
                declareMove("blmovem", -6, "8.10.0")
                        .summary(
                                "Moves elements like LMOVEM, blocking while the source has too few.")
                        .syntax(KEYS_AND_ENDS + ListMoveCommands.TIMEOUT + OPTIONS)
                        .complexity(COMPLEXITY)
                        .flags(BLOCKING)
                        .handler(this::blmovem));
    }

    private void lmovem(Call call, Db db, Reply reply) {
        End from = ListEnds.parse(call, 3);
        End to = ListEnds.parse(call, 4);
        parseOptions(call, 5);
        if (tryMove(call, db, reply, from, to) == 0) {
            reply.nullArray();
        }
    }

    private void blmovem(Call call, Db db, Reply reply) {
        End from = ListEnds.parse(call, 3);
        End to = ListEnds.parse(call, 4);
        long timeoutMillis = Timeouts.fromSeconds(call, 5, db.now());
        parseOptions(call, 6);
        long movedCount = tryMove(call, db, reply, from, to);
        if (movedCount > 0) {
            Effect lmovem = call.propagate("LMOVEM").add(call, 1, 5);
            lmovem.add("EXACTLY").add(movedCount).add(oneByOne ? "OBO" : "BULK");
        } else {
            BlockingCalls.blockOrReplyNull(call, reply, Type.LIST, 1, 1, timeoutMillis);
        }
    }

    private void parseOptions(Call call, int index) {
        minCount = maxCount = 1;
        oneByOne = false;
        if (index == call.count()) {
            return;
        }
        boolean isExact = call.is(index, "EXACTLY");
        if (call.count() != index + 3 || !(isExact || call.is(index, "COUNT"))) {
            throw Errors.syntax();
        }
        maxCount = MultiPopArguments.parsePositiveCount(call, index + 1);
        minCount = isExact ? maxCount : 1;
        oneByOne = call.is(index + 2, "OBO");
        if (!oneByOne && !call.is(index + 2, "BULK")) {
            throw Errors.syntax();
        }
    }

    /** Returns the number of elements moved, or 0, without a reply, if the source has too few. */
    private long tryMove(Call call, Db db, Reply reply, End from, End to) {
        try (var source = db.forWrite(call.arg(1), Type.LIST)) {
            if (source.size() < minCount) {
                return 0;
            }
            long count = Math.min(maxCount, source.size());
            try (var destination = db.forWrite(call.arg(2), Type.LIST)) {
                for (var cursor = source.walk(from, count); cursor.next(); ) {
                    elements.add(cursor.element(), db);
                }
                boolean pushesInPopOrder = oneByOne || from != to;
                replyElements(pushesInPopOrder == (to == End.RIGHT), reply);
                source.drop(from, count);
                for (int i = 0; i < count; i++) {
                    destination.push(to, getElement(i, pushesInPopOrder));
                }
                destination.announce(ListEnds.getPushEvent(to));
            } finally {
                elements.clear();
            }
            source.announce(ListEnds.getPopEvent(from));
            return count;
        }
    }

    private void replyElements(boolean inPopOrder, Reply reply) {
        reply.array(elements.size());
        for (int i = 0; i < elements.size(); i++) {
            reply.bulk(getElement(i, inPopOrder));
        }
    }

    private Bytes getElement(int index, boolean inPopOrder) {
        return elements.get(inPopOrder ? index : elements.size() - 1 - index);
    }
}
