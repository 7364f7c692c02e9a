package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.memory.Memory;

/** Moves or copies a value between two open keys, with its TTLs and its no-evict flag. */
final class KeyTransfer {
    private KeyTransfer() {}

    static void moveValue(KeyHandle source, KeyHandle target) {
        transferValue(source, target, true);
    }

    static void copyValue(KeyHandle source, KeyHandle target) {
        transferValue(source, target, false);
    }

    private static void transferValue(KeyHandle source, KeyHandle target, boolean moves) {
        if (source.record == target.record) {
            return;
        }
        Encoding encoding = source.encoding;
        if (encoding == null || source.isEmpty()) {
            target.delete();
            return;
        }
        if (moves) {
            source.beforeWrite();
            source.markMovedTo(target);
        }
        target.requireWritable();
        // A copy may fail, so it precedes the write.
        long body =
                encoding instanceof IndirectEncoding large
                        ? (moves ? source.body() : large.copy(source.body()))
                        : 0;
        target.beforeWrite();
        Type<?> replacedType = target.type();
        long address =
                target.rewrite(
                        encoding,
                        source.length,
                        source.expirationTime(),
                        source.memberExpirationTime());
        Memory memory = source.memory;
        memory.copy(source.valueAddress, address, source.length);
        if (encoding instanceof IndirectEncoding) {
            memory.putLong(address, body);
        } else if (!moves && encoding instanceof ReferencingEncoding referencing) {
            referencing.retain(referencing.getReference(address));
        }
        if (source.isNoEvict() && !target.isNoEvict()) {
            target.flipNoEvict();
        }
        target.events.publishOverwrite(replacedType, source.type());
        if (moves) {
            target.setAccessStats(source.accessStats());
            source.unlinkRecord();
        }
    }
}
