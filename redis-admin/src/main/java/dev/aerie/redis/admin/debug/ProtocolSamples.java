package dev.aerie.redis.admin.debug;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.protocol.RespWriter;
import java.util.Locale;

/** The replies of DEBUG PROTOCOL, against which client libraries test their parsers. */
final class ProtocolSamples {
    private static final int SIZE = 3;

    private ProtocolSamples() {}

    static void writeSample(Call call, Db db, Reply reply) {
        switch (call.arg(2).toLatin1().toLowerCase(Locale.ROOT)) {
            case "string" -> reply.bulk("Hello World");
            case "integer" -> reply.integer(12345);
            case "double" -> reply.number(Bytes.of("3.141"));
            case "bignum" -> reply.bigNumber(Bytes.of("1234567999999999999999999999999999999"));
            case "null" -> reply.nullValue();
            case "true" -> reply.bool(true);
            case "false" -> reply.bool(false);
            case "verbatim" -> reply.verbatim("txt", Bytes.of("This is a verbatim\nstring"));
            case "array" -> {
                reply.array(SIZE);
                writeElements(reply, false);
            }
            case "set" -> {
                reply.set(SIZE);
                writeElements(reply, false);
            }
            case "map" -> {
                reply.map(SIZE);
                writeElements(reply, true);
            }
            case "attrib" -> writeAttributeSample(reply);
            case "push" -> writePushSample(Client.of(call), reply);
            default ->
                    throw Errors.of(
                            "Wrong protocol type name. Please use one of the following: string|integer|double|bignum|null|array|set|map|attrib|push|verbatim|true|false");
        }
    }

    private static void writeElements(Reply reply, boolean withValues) {
        for (int i = 0; i < SIZE; i++) {
            reply.integer(i);
            if (withValues) {
                reply.bool(i == 1);
            }
        }
    }

    private static void writeAttributeSample(Reply reply) {
        if (reply instanceof RespWriter writer && reply.isResp3()) {
            writer.attribute(1);
            writer.bulk("key-popularity");
            writer.array(2);
            writer.bulk("key:123");
            writer.integer(90);
        }
        reply.bulk("Some real reply following the attribute");
    }

    private static void writePushSample(Client client, Reply reply) {
        if (!reply.isResp3()) {
            throw Errors.of("RESP2 is not supported by this command");
        }
        reply.bulk("Some real reply following the push reply");
        RespWriter push = client.push();
        push.push(2);
        push.bulk("server-cpu-usage");
        push.integer(42);
    }
}
