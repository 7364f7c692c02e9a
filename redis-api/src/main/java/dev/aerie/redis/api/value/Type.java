package dev.aerie.redis.api.value;

import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.ObjectCodec;
import dev.aerie.redis.api.type.TypeCodec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A type of value, and the interface through which a command works on it. */
public final class Type<V extends Value> {
    /** Accepts a key of any type. */
    public static final Type<Value> ANY = new Type<>(0, "none", Value.class);

    public static final Type<StringValue> STRING = new Type<>(1, "string", StringValue.class);
    public static final Type<ListValue> LIST = new Type<>(2, "list", ListValue.class);
    public static final Type<SetValue> SET = new Type<>(3, "set", SetValue.class);
    public static final Type<SortedSetValue> SORTED_SET =
            new Type<>(4, "zset", SortedSetValue.class);
    public static final Type<HashValue> HASH = new Type<>(5, "hash", HashValue.class);
    public static final Type<StreamValue> STREAM = new Type<>(6, "stream", StreamValue.class);
    public static final Type<ArrayValue> ARRAY = new Type<>(8, "array", ArrayValue.class);
    public static final Type<BitmapValue> BITMAP = new Type<>(9, "bitmap", BitmapValue.class);

    /** The built-in types that a key can have. */
    public static final List<Type<?>> STORED =
            List.of(STRING, LIST, SET, SORTED_SET, HASH, STREAM, ARRAY, BITMAP);

    /** The {@link #id} of every module's type. */
    public static final int MODULE_ID = 7;

    private final int id;
    private final String name;
    private final Class<V> handleClass;
    private final @Nullable Codec<?> codec;
    private final @Nullable TypeCodec<?> typeCodec;

    private Type(int id, String name, Class<V> handleClass) {
        this(id, name, handleClass, null, null);
    }

    private Type(
            int id,
            String name,
            Class<V> handleClass,
            @Nullable Codec<?> codec,
            @Nullable TypeCodec<?> typeCodec) {
        this.id = id;
        this.name = name;
        this.handleClass = handleClass;
        this.codec = codec;
        this.typeCodec = typeCodec;
    }

    /**
     * A module's own type, whose values are Java objects. It can be used once it has been
     * {@linkplain dev.aerie.redis.api.Registrar#add(Type) added}.
     *
     * @param name what TYPE reports, and what saved data calls the type
     */
    public static <T> Type<ObjectValue<T>> of(String name, Codec<T> codec) {
        return new Type<>(MODULE_ID, name, getObjectValueClass(), codec, null);
    }

    /**
     * A module's own type, whose values are off-heap blocks.
     *
     * @param name what TYPE reports, and Redis's name of the module type in saved data: exactly 9
     *     characters from {@code A-Z a-z 0-9 - _}
     */
    public static Type<BlockValue> ofBlocks(String name, BlockCodec codec) {
        return new Type<>(MODULE_ID, name, BlockValue.class, null, codec);
    }

    /** As {@link #ofBlocks}, for values that are Java objects. */
    public static <T> Type<ObjectValue<T>> ofObjects(String name, ObjectCodec<T> codec) {
        return new Type<>(MODULE_ID, name, getObjectValueClass(), null, codec);
    }

    @SuppressWarnings("unchecked") // a class has no type arguments
    private static <T> Class<ObjectValue<T>> getObjectValueClass() {
        return (Class<ObjectValue<T>>) (Class<?>) ObjectValue.class;
    }

    /** The codec of a type made with {@link #ofBlocks} or {@link #ofObjects}, or null. */
    public @Nullable TypeCodec<?> typeCodec() {
        return typeCodec;
    }

    /** The codec of a type made with {@link #of}, or null. */
    public @Nullable Codec<?> codec() {
        return codec;
    }

    /** A small number that no other built-in type has. */
    public int id() {
        return id;
    }

    /** The name that TYPE reports. */
    public String name() {
        return name;
    }

    public Class<V> handleClass() {
        return handleClass;
    }

    @Override
    public String toString() {
        return name;
    }
}
