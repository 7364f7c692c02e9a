package dev.aerie.redis.store.unordered;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.IndirectEncoding;
import dev.aerie.redis.store.keyspace.MemberFormat;
import dev.aerie.redis.store.keyspace.MemberTable;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import org.jspecify.annotations.Nullable;

/** A large set or hash. It is nothing but its {@link MemberTable}, so its body is their root. */
public abstract class HashtableEncoding extends IndirectEncoding {
    private final MemberTable members;

    protected HashtableEncoding(Type<?> type, MemberTable members) {
        super(type, "hashtable");
        this.members = members;
    }

    /** Returns the format in which the value at {@code root} would be saved now. */
    protected abstract MemberFormat getFormat(long root);

    @Override
    protected final long getSize(long root) {
        return members.index().size(root);
    }

    @Override
    protected final boolean isEmpty(long root) {
        return members.index().size(root) == 0;
    }

    @Override
    protected final long getMemoryUsage(long root) {
        return members.estimateTotalBytes(root);
    }

    @Override
    protected final long copy(long root) {
        return members.copy(root);
    }

    @Override
    protected final boolean freeSlice(long root) {
        return members.freeSlice(root);
    }

    @Override
    protected final long relocateBody(long root) {
        return members.index().relocateRoot(root);
    }

    @Override
    protected final long relocateSlice(long root, long cursor) {
        return members.relocateSlice(root, cursor, (_, _) -> {});
    }

    @Override
    protected final void write(long root, ValueSink sink) {
        members.write(root, getFormat(root), sink);
    }

    @Override
    protected final @Nullable ValueSnapshot freeze(long root) {
        return members.freeze(root, getFormat(root));
    }

    @Override
    public final long getMemberIndex(long root) {
        return root;
    }
}
