package dev.aerie.modules.json.command;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;

/** The arguments of the FORMAT option of JSON.GET and JSON.ARRPOP. */
enum ReplyFormat {
    /** All matches in one JSON text: the default of JSON.GET. */
    STRING,
    /** Each value as JSON text: the default of JSON.ARRPOP. */
    STRINGS,
    /** Numbers, booleans and null as RESP3 types, and other values as JSON text. */
    EXPAND1,
    /** All values as RESP3 types. */
    EXPAND;

    /** Parses {@code name}, which is case-sensitive and must not be that of {@code unsupported}. */
    static ReplyFormat parse(Bytes name, ReplyFormat unsupported) {
        for (ReplyFormat format : values()) {
            if (format != unsupported && format.name().equals(name.toString())) {
                return format;
            }
        }
        throw Errors.of("wrong reply format");
    }

    static void requireResp3(Reply reply) {
        if (!reply.isResp3()) {
            throw Errors.of("FORMAT argument is not supported on RESP2");
        }
    }
}
