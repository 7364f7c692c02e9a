package dev.aerie.redis.store.keyspace;

import dev.aerie.redis.store.rdb.RdbValueOutput;
import dev.aerie.redis.store.snapshot.CommandOutput;

/** Serializes the members of a {@link MemberTable}. The methods must not change state. */
public interface MemberFormat {
    /** Writes the RDB type and all else that precedes the {@code memberCount} members. */
    void writeRdbHeader(long memberCount, RdbValueOutput out);

    void writeRdb(long member, RdbValueOutput out);

    void writeCommands(long member, CommandOutput out);
}
