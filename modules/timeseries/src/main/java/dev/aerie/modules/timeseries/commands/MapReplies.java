package dev.aerie.modules.timeseries.commands;

import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;

/**
 * Writes a map from names to arrays, which in RESP2 is an array of arrays that start with the name.
 */
final class MapReplies {
    private MapReplies() {}

    /** Starts an entry, whose number of elements after the name can depend on the protocol. */
    static void beginEntry(Reply reply, Bytes name, int resp2Count, int resp3Count) {
        if (reply.isResp3()) {
            reply.bulk(name);
            reply.array(resp3Count);
        } else {
            reply.array(1L + resp2Count);
            reply.bulk(name);
        }
    }

    /** Ends the aggregate that {@link Reply#begin} has started. */
    static void end(Reply reply, long entryCount) {
        if (reply.isResp3()) {
            reply.endMap(entryCount);
        } else {
            reply.endArray(entryCount);
        }
    }
}
