package dev.aerie.redis.store.keyspace;

import java.util.function.IntFunction;

/** Maps each database index to its current {@link KeyTable}. */
public record DatabaseTables(int count, IntFunction<KeyTable> byNumber) {
    public KeyTable get(int database) {
        return byNumber.apply(database);
    }
}
