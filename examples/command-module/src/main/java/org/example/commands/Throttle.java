package org.example.commands;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.FAST;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.ACCESS;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.Type;

/**
 * A rate limiter by the generic cell rate algorithm. A key holds one number: the time, in
 * microseconds, at which its allowance is full again. Each request moves that on by one interval.
 */
final class Throttle {
    private static final long MAX_BURST = 10_000_000;
    private static final long MAX_SECONDS = 86_400;

    static final Command COMMAND =
            Command.named("throttle")
                    .arity(5)
                    .summary(
                            "Admits count requests in each period, and up to burst at once. Replies with whether"
                                    + " this one is admitted, how many more would be, and the milliseconds to wait.")
                    .syntax("key burst:integer count:integer seconds:integer")
                    .flags(WRITE, DENYOOM, FAST)
                    .key(1, RW, ACCESS, UPDATE)
                    .notifies(KeyEvent.module("throttle"))
                    .handler(Throttle::throttle);

    private Throttle() {}

    private static void throttle(Call call, Db db, Reply reply) {
        long burst = call.asLong(2, 1, MAX_BURST, "burst must be from 1 to " + MAX_BURST);
        long count = call.asLong(3, 1, Long.MAX_VALUE, "count must be positive");
        long seconds = call.asLong(4, 1, MAX_SECONDS, "seconds must be from 1 to " + MAX_SECONDS);
        long interval = Math.ceilDiv(seconds * 1_000_000, count);
        long now = db.now() * 1_000;

        var state = db.forWrite(call.arg(1), Type.STRING);
        long fullAt = Math.addExact(Math.max(state.asLong(), now), interval);
        long slack = now + burst * interval - fullAt;
        if (slack >= 0) {
            long deadline = Math.ceilDiv(fullAt, 1_000);
            state.setLong(fullAt);
            state.setDeadline(deadline);
            // A replica's clock differs, so it gets the outcome and not the command.
            call.propagate("SET").add(call, 1, 2).add(fullAt).add("PXAT").add(deadline);
        }
        reply.array(3);
        reply.oneIf(slack >= 0);
        reply.integer(Math.max(slack, 0) / interval);
        reply.integer(Math.ceilDiv(Math.max(-slack, 0), 1_000));
    }
}
