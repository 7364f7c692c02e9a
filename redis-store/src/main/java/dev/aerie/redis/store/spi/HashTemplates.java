package dev.aerie.redis.store.spi;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.HashValue;
import java.util.List;

/** The templates of a store: sets of field names that any number of hashes share. */
public interface HashTemplates {
    /** A template with the order in which a client lists its fields. It must be closed. */
    interface Fieldset extends AutoCloseable {
        int fieldCount();

        /** Returns a copy of the field names, in the client's order. */
        List<Bytes> getNames();

        /**
         * Overwrites {@code hash}, and its key's TTL, with the arguments from {@code firstValue}
         * on. The fields become the subkeys of its event. Returns false, and changes nothing, if
         * the hash would be too large for a template.
         */
        boolean tryWrite(HashValue hash, Args args, int firstValue);

        @Override
        void close();
    }

    /**
     * Finds or creates the template of {@code names}.
     *
     * @throws dev.aerie.redis.api.CommandException if a name is repeated
     */
    Fieldset prepare(List<Bytes> names);

    long templateCount();

    /** The number of keys that use a template, including those that are waiting to be freed. */
    long keyCount();

    long usedBytes();
}
