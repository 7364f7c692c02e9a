package dev.aerie.redis.store.rdb;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;

/** Decodes a collection that is saved as one packed string, or as a count and that many items. */
public abstract class CollectionDecoder<V extends Value> implements ValueDecoder {
    private static final long COUNT_UNREAD = -1;

    private final Type<?> type;
    private final Class<V> viewClass;
    private int rdbType;
    private RdbFlavour flavour = RdbFlavour.REDIS;
    private long remainingItems;
    private long batchSize;

    protected CollectionDecoder(Type<?> type, Class<V> viewClass) {
        this.type = type;
        this.viewClass = viewClass;
    }

    /** Returns whether the current RDB type is one packed string. */
    protected abstract boolean isPacked();

    protected abstract void readPacked(RdbInput in, V value);

    /** Reads all that precedes the items, and returns their count. */
    protected long readItemCount(RdbInput in) {
        return in.readCount();
    }

    protected abstract void readItem(RdbInput in, V value);

    protected final int rdbType() {
        return rdbType;
    }

    protected final RdbFlavour flavour() {
        return flavour;
    }

    /** Returns the size to expect: the item count for the first item, and 1 for the others. */
    protected final long takeBatchSize() {
        long size = batchSize;
        batchSize = 1;
        return size;
    }

    @Override
    public final Type<?> beginValue(int rdbType, RdbFlavour flavour, RdbInput in) {
        this.rdbType = rdbType;
        this.flavour = flavour;
        remainingItems = COUNT_UNREAD;
        batchSize = 1;
        return type;
    }

    @Override
    public final boolean decodeStep(RdbInput in, Value value) {
        if (remainingItems != COUNT_UNREAD) {
            readItem(in, viewClass.cast(value));
            return --remainingItems == 0;
        }
        if (isPacked()) {
            readPacked(in, viewClass.cast(value));
            return true;
        }
        remainingItems = readItemCount(in);
        // The count is untrusted, so it presizes no more than the available input can fill.
        batchSize = Math.clamp(remainingItems, 1, in.available() / 2 + 1);
        return remainingItems == 0;
    }
}
