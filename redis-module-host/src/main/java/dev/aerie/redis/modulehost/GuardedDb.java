package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.ArrayList;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The {@link Db} of a guarded handler, which checks the call's scope and guards each handle. */
final class GuardedDb implements Db {
    private final GuardedCall call;
    private final Db db;

    GuardedDb(GuardedCall call, Db db) {
        this.call = call;
        this.db = db;
    }

    private Db getDb() {
        call.getScope().checkValid();
        return db;
    }

    @Override
    public <V extends Value> V open(Bytes key, Type<V> type, Access access) {
        if (access != Access.READ && access != Access.PEEK && access != Access.INSPECT) {
            call.beforeWrite(getDb().index(), key);
        }
        return ValueGuard.wrap(
                getDb().open(call.getOriginalKey(key), type, access), call.getScope());
    }

    @Override
    public <V extends Value> V scratch(Type<V> type) {
        return ValueGuard.wrap(getDb().scratch(type), call.getScope());
    }

    @Override
    public long size() {
        return getDb().size();
    }

    @Override
    public long scan(long cursor, long count, KeyVisitor visitor) {
        // Collected first, so that a visitor's writes cannot free records during the scan.
        record Found(Bytes key, Type<?> type) {}
        var found = new ArrayList<Found>();
        long next =
                getDb().scan(cursor, count, (key, type) -> found.add(new Found(key.copy(), type)));
        found.forEach(each -> visitor.visit(each.key, each.type));
        return next;
    }

    @Override
    public @Nullable Bytes randomKey() {
        return getDb().randomKey();
    }

    @Override
    public boolean isClustered() {
        return getDb().isClustered();
    }

    @Override
    public int slotOf(Bytes key) {
        return getDb().slotOf(key);
    }

    @Override
    public int index() {
        return getDb().index();
    }

    @Override
    public Db database(long index) {
        return new GuardedDb(call, getDb().database(index));
    }

    @Override
    public long now() {
        return getDb().now();
    }

    @Override
    public boolean hasPassed(long unixMillis) {
        return getDb().hasPassed(unixMillis);
    }

    @Override
    public boolean isReplaying() {
        return getDb().isReplaying();
    }

    @Override
    public RandomGenerator random() {
        return getDb().random();
    }

    @Override
    public long maxStringBytes() {
        return getDb().maxStringBytes();
    }

    @Override
    public long maxBitmapBytes() {
        return getDb().maxBitmapBytes();
    }

    @Override
    public void reserveMemory(long bytes) {
        getDb().reserveMemory(Math.max(bytes, 0));
    }
}
