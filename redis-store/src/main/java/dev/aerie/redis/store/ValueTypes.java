package dev.aerie.redis.store;

import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.array.ArrayType;
import dev.aerie.redis.store.bitmap.BitmapType;
import dev.aerie.redis.store.hash.HashType;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueType;
import dev.aerie.redis.store.list.ListType;
import dev.aerie.redis.store.module.ModuleTypes;
import dev.aerie.redis.store.set.SetType;
import dev.aerie.redis.store.sortedset.SortedSetType;
import dev.aerie.redis.store.spi.HashTemplates;
import dev.aerie.redis.store.stream.StreamType;
import dev.aerie.redis.store.string.StringType;
import java.util.List;
import java.util.function.Function;

/** The registrations of all value types. Nothing else refers to a type's package. */
final class ValueTypes {
    private static final List<Function<StoreContext, ValueType>> FACTORIES =
            List.of(
                    StringType::new,
                    ListType::new,
                    SetType::new,
                    SortedSetType::new,
                    HashType::new,
                    StreamType::new,
                    ArrayType::new,
                    BitmapType::new,
                    ModuleTypes::new);

    private final List<ValueType> types;

    ValueTypes(StoreContext context) {
        types = FACTORIES.stream().map(factory -> factory.apply(context)).toList();
    }

    List<ValueType> all() {
        return types;
    }

    <T extends ValueType> T get(Class<T> implementation) {
        return types.stream()
                .filter(implementation::isInstance)
                .map(implementation::cast)
                .findFirst()
                .orElseThrow();
    }

    HashTemplates getHashTemplates() {
        return get(HashType.class).templates();
    }

    void capListNodeBytes(int bytes) {
        get(ListType.class).capNodeBytes(bytes);
    }

    void digest(Value value, Digest digest) {
        for (ValueType type : types) {
            if (type.provides(value.type())) {
                type.digest(value.as(value.type()), digest);
            }
        }
    }
}
