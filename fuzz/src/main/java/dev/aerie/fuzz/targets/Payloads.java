package dev.aerie.fuzz.targets;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.store.rdb.Crc64;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The footer of DUMP's payloads, which a fuzzer could never guess. */
final class Payloads {
    static final int REDIS = 12;
    static final int VALKEY = 80;

    private static final int FOOTER_BYTES = Short.BYTES + Long.BYTES;

    private Payloads() {}

    static byte[] appendFooter(byte[] content, int version) {
        var payload =
                ByteBuffer.allocate(content.length + FOOTER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        payload.put(content).putShort((short) version);
        return payload.putLong(Crc64.update(0, payload.array(), 0, payload.position())).array();
    }

    static byte[] stripFooter(Bytes payload) {
        return payload.slice(0, payload.length() - FOOTER_BYTES).toArray();
    }
}
