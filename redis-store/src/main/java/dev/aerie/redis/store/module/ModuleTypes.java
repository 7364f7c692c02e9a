package dev.aerie.redis.store.module;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.type.TypeCodec;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.KeyHandleStack;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.keyspace.ValueType;
import dev.aerie.redis.store.keyspace.ValueView;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.ValueDecoder;
import dev.aerie.redis.store.snapshot.ValueSnapshot;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The types and auxiliary records of all modules. They share three encodings, and each value names
 * its type by an index, so they use up none of the encoding ids in a record's header.
 */
public final class ModuleTypes implements ValueType {
    /** An index has 16 bits. The highest would let an object's body equal a stream's. */
    private static final int MAX_TYPES = 0xffff;

    private final StoreContext context;
    private final List<ModuleType> types = new ArrayList<>();
    private final IdentityHashMap<Type<?>, ModuleType> typesByIdentity = new IdentityHashMap<>();
    private final Map<String, ModuleType> typesByName =
            new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, AuxiliaryType> auxiliaryTypes = new LinkedHashMap<>();
    private final InlineBlockEncoding inlineEncoding;
    private final BlockTableEncoding tableEncoding;
    private final ObjectEncoding objectEncoding;

    public ModuleTypes(StoreContext context) {
        this.context = context;
        inlineEncoding = context.register(new InlineBlockEncoding(context, types));
        tableEncoding = context.register(new BlockTableEncoding(context, types));
        objectEncoding = context.register(new ObjectEncoding(context, types));
    }

    /**
     * Registers all of {@code added} permanently, or none.
     *
     * @throws IllegalArgumentException if a name is invalid or taken
     */
    public void add(String module, List<Type<?>> added) {
        add(module, added, Map.of(), false);
    }

    /**
     * As {@link #add(String, List)}, where {@code codecs} replace those that some types have. If
     * {@code isTrusted}, loaders and locators get unguarded views.
     */
    public void add(
            String module,
            List<Type<?>> added,
            Map<Type<?>, TypeCodec<?>> codecs,
            boolean isTrusted) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        names.addAll(List.of(Type.ANY.name(), ModuleTypeId.SHORT_FORM.name()));
        Type.STORED.forEach(type -> names.add(type.name()));
        List<ModuleType> registrations = new ArrayList<>();
        for (Type<?> type : added) {
            if (!names.add(type.name()) || typesByName.containsKey(type.name())) {
                throw new IllegalArgumentException("There is a type named '" + type + "' already");
            }
            registrations.add(
                    ModuleType.of(
                            types.size() + registrations.size(),
                            module,
                            type,
                            codecs.getOrDefault(type, type.typeCodec()),
                            isTrusted));
        }
        if (types.size() + registrations.size() > MAX_TYPES) {
            throw new IllegalArgumentException(
                    "A server holds at most " + MAX_TYPES + " module types");
        }
        for (ModuleType registration : registrations) {
            types.add(registration);
            typesByIdentity.put(registration.type(), registration);
            typesByName.put(registration.type().name(), registration);
        }
    }

    /** Registers {@code type}, or throws {@link IllegalArgumentException} as {@link #add} does. */
    public void addAuxiliaryType(AuxiliaryType type) {
        if (auxiliaryTypes.putIfAbsent(type.getRdbId().name(), type) != null) {
            throw new IllegalArgumentException(
                    "There is auxiliary data named '" + type.name() + "' already");
        }
    }

    public BlockPrefetcher createPrefetcher(KeyHandleStack handles) {
        return new BlockPrefetcher(context, handles, tableEncoding);
    }

    public void removeAuxiliaryType(AuxiliaryType type) {
        auxiliaryTypes.remove(type.name(), type);
    }

    /** Lets the modules free their objects, when the store closes. */
    public void freeObjects() {
        objectEncoding.freeAll();
    }

    /** Returns the type whose name is exactly {@code name}, or null. */
    @Nullable ModuleType findType(String name) {
        ModuleType type = typesByName.get(name);
        return type != null && type.type().name().equals(name) ? type : null;
    }

    @Nullable AuxiliaryType findAuxiliaryType(String name) {
        return auxiliaryTypes.get(name);
    }

    private ModuleType getRegistration(Type<?> type) {
        return Objects.requireNonNull(typesByIdentity.get(type));
    }

    @Override
    public boolean provides(Type<?> type) {
        return typesByIdentity.containsKey(type);
    }

    @Override
    public ValueView createView(Type<?> type, KeyHandle handle) {
        ModuleType registration = getRegistration(type);
        return registration.codec() instanceof BlockCodec
                ? new BlockView(
                        handle, registration, context.memory(), inlineEncoding, tableEncoding)
                : new ObjectView(handle, registration, objectEncoding);
    }

    @Override
    public boolean decodes(int code, RdbFlavour flavour) {
        return code == ModuleRdbCodes.TYPE_MODULE
                || code == ModuleRdbCodes.TYPE_MODULE_PRE_GA
                || code == ModuleRdbCodes.OPCODE_MODULE_AUX
                || (code == ModuleRdbCodes.OPCODE_KEY_METADATA && flavour == RdbFlavour.REDIS);
    }

    @Override
    public ValueDecoder createDecoder() {
        return new ModuleDecoder(context, this);
    }

    /** All module types share one {@link Type#id}, so the name is part of the digest. */
    @Override
    public void digest(Value value, Digest digest) {
        ModuleType type = getRegistration(value.type());
        digest.add(Bytes.of(type.type().name()));
        var scope = new CallbackScope(context);
        try (var _ = scope.enter()) {
            if (value instanceof BlockView view) {
                FieldDigester.digest(type.blockCodec(), view.createReadOnlyBlocks(scope), digest);
            } else {
                FieldDigester.digest(
                        type.objectCodec(),
                        Objects.requireNonNull(((ObjectView) value).get()),
                        digest);
            }
        }
        digest.endItem();
    }

    @Override
    public List<ValueSnapshot> freezeAuxiliaryRecords(AuxiliaryData.Position position) {
        return auxiliaryTypes.values().stream()
                .map(type -> type.freeze(context, position))
                .toList();
    }
}
