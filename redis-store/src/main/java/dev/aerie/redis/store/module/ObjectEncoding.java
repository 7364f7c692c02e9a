package dev.aerie.redis.store.module;

import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.keyspace.IndirectEncoding;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.snapshot.ValueSink;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import java.util.List;
import java.util.Objects;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Module values that are objects on the Java heap. A body is the key under which the object is kept
 * here. It is negative, so it differs from every address.
 *
 * <pre>
 * body: 1 (1 bit) | type index (16 bits) | serial number (47 bits)
 * </pre>
 */
final class ObjectEncoding extends IndirectEncoding {
    private static final int SERIAL_BITS = 47;

    /** The heap that one entry of {@link #objects} takes. */
    private static final int OVERHEAD_BYTES = 48;

    /** A short-form copy takes a growing buffer, an array of its final size, and the new object. */
    private static final int SHORT_FORM_COPIES = 4;

    private static final int MAX_UNSLICED_BYTES = 64 * 1024;

    private static final class StoredObject {
        private final Object object;
        private final boolean isFrozen;
        private long countedBytes;

        StoredObject(Object object, boolean isFrozen) {
            this.object = object;
            this.isFrozen = isFrozen;
        }
    }

    private final StoreContext context;
    private final List<ModuleType> types;
    private final CallbackScope scope;
    private final Long2ObjectHashMap<StoredObject> objects = new Long2ObjectHashMap<>();
    private long nextSerial;

    ObjectEncoding(StoreContext context, List<ModuleType> types) {
        super(Type.ANY, "raw");
        this.context = context;
        this.types = types;
        scope = new CallbackScope(context);
    }

    Object getObject(long body) {
        return getStored(body).object;
    }

    /** Stores {@code object}, and returns its body. */
    long add(ModuleType type, Object object) {
        return add(
                type,
                new StoredObject(Objects.requireNonNull(object, "A key cannot hold null"), false));
    }

    private long add(ModuleType type, StoredObject stored) {
        updateMemoryUsage(type, stored);
        long body = Long.MIN_VALUE | (long) type.index() << SERIAL_BITS | nextSerial++;
        objects.put(body, stored);
        return body;
    }

    /** Measures an object again after an edit, unless the edit has deleted it. */
    void updateMemoryUsage(long body) {
        StoredObject stored = objects.get(body);
        if (stored != null) {
            updateMemoryUsage(getModuleType(body), stored);
        }
    }

    private void updateMemoryUsage(ModuleType type, StoredObject stored) {
        if (stored.isFrozen) {
            return;
        }
        long bytes;
        try (var _ = scope.enter()) {
            bytes = OVERHEAD_BYTES + Math.max(0, type.objectCodec().memoryUsage(stored.object));
        }
        context.addHeapBytes(bytes - stored.countedBytes);
        stored.countedBytes = bytes;
    }

    private StoredObject getStored(long body) {
        return Objects.requireNonNull(objects.get(body));
    }

    private ModuleType getModuleType(long body) {
        return types.get((int) (body >>> SERIAL_BITS) & 0xffff);
    }

    @Override
    protected Type<?> readType(long valueAddress) {
        return getModuleType(context.memory().getLong(valueAddress)).type();
    }

    @Override
    protected long getSize(long body) {
        return 0; // module types have no histogram
    }

    @Override
    protected boolean isEmpty(long body) {
        return false;
    }

    @Override
    protected long getMemoryUsage(long body) {
        return getStored(body).countedBytes;
    }

    @Override
    protected long copy(long body) {
        ModuleType type = getModuleType(body);
        context.budget()
                .reserve((type.isShortForm() ? SHORT_FORM_COPIES : 1) * getMemoryUsage(body));
        Object copy;
        try (var _ = scope.enter()) {
            copy = type.objectCodec().copy(getObject(body));
        }
        return add(type, copy);
    }

    @Override
    protected boolean freeSlice(long body) {
        try (var _ = scope.enter()) {
            if (!getModuleType(body).objectCodec().freeSlice(getObject(body))) {
                updateMemoryUsage(body);
                return false;
            }
        } catch (RuntimeException _) {
            // The key is already deleted, and a retry could free something twice.
        }
        context.addHeapBytes(-getMemoryUsage(body));
        objects.remove(body);
        return true;
    }

    /** Frees all objects, when the store closes. */
    void freeAll() {
        for (long body : List.copyOf(objects.keySet())) {
            boolean isFreed = false;
            while (!isFreed) {
                isFreed = freeSlice(body);
            }
        }
    }

    @Override
    protected long relocateBody(long body) {
        return body;
    }

    @Override
    protected long relocateSlice(long body, long cursor) {
        return 0;
    }

    @Override
    protected void write(long body, ValueSink sink) {
        createSnapshot(body, () -> {}).writeAll(sink);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // an immutable object may be its own frozen version
    protected @Nullable ValueSnapshot freeze(long body) {
        if (getMemoryUsage(body) <= MAX_UNSLICED_BYTES) {
            return null;
        }
        ModuleType type = getModuleType(body);
        Object frozen;
        try (var _ = scope.enter()) {
            frozen = type.objectCodec().freeze(getObject(body));
        } catch (Throwable failure) {
            throw ModuleRecordSnapshot.wrapFailure(type.module(), type.type().name(), failure);
        }
        if (frozen == null) {
            return null;
        }
        if (frozen == getObject(body)) {
            return createSnapshot(body, () -> {});
        }
        long frozenBody = add(type, new StoredObject(frozen, true));
        return createSnapshot(
                frozenBody, () -> context.lazyFreeQueue().free(() -> freeSlice(frozenBody)));
    }

    private ValueSnapshot createSnapshot(long body, Runnable onComplete) {
        ModuleType type = getModuleType(body);
        return type.createSnapshot(
                new CallbackScope(context), type.objectCodec(), getObject(body), onComplete);
    }
}
