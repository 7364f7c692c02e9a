package dev.aerie.redis.commands.sortedset;

import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.SortedSetValue.Cursor;
import dev.aerie.redis.commands.common.StoreResults;

/** Reply formats and result storage that the sorted set commands share. */
final class ZsetReplies {
    /** The RESP layout of a list of members. */
    enum ReplyFormat {
        MEMBERS,
        /** Each member followed by its score. */
        FLAT,
        /** An array for each member and its score. */
        PAIRS;

        static ReplyFormat of(boolean withScores, Reply reply) {
            if (!withScores) {
                return MEMBERS;
            }
            return reply.isResp3() ? PAIRS : FLAT;
        }

        void sendAll(Reply reply, long count, Cursor cursor) {
            sendHeader(reply, count);
            while (cursor.next()) {
                sendMember(reply, cursor);
            }
        }

        void sendHeader(Reply reply, long count) {
            reply.array(this == FLAT ? 2 * count : count);
        }

        void sendMember(Reply reply, Cursor cursor) {
            if (this == PAIRS) {
                reply.array(2);
            }
            reply.bulk(cursor.member());
            if (this != MEMBERS) {
                reply.number(cursor.score());
            }
        }
    }

    private ZsetReplies() {}

    /** Sends {@code score}, or null if it is NaN, which marks a missing member. */
    static void sendScore(Reply reply, double score) {
        if (Double.isNaN(score)) {
            reply.nullValue();
        } else {
            reply.number(score);
        }
    }

    /**
     * Moves {@code result} to {@code key}, or deletes the key if it is empty, and replies with its
     * size.
     */
    static void storeAndReplySize(SortedSetValue result, Bytes key, Db db, Reply reply) {
        long size = result.size();
        if (size > 0) {
            result.packIfSmall();
        }
        StoreResults.store(db, result, key, null);
        reply.integer(size);
    }
}
