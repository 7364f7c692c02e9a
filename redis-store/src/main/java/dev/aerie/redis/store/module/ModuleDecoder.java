package dev.aerie.redis.store.module;

import dev.aerie.redis.api.type.AuxiliaryData;
import dev.aerie.redis.api.type.BlockCodec;
import dev.aerie.redis.api.type.ObjectCodec;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.keyspace.StoreContext;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbFlavour;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.ValueDecoder;
import dev.aerie.redis.store.spi.Dataset;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decodes module values and auxiliary records, by running the loader of the type they name. */
final class ModuleDecoder implements ValueDecoder {
    private final StoreContext context;
    private final ModuleTypes types;
    private final RdbInput.StringHolder nameHolder = new RdbInput.StringHolder();
    private Predicate<Value> valueStep = _ -> true;

    ModuleDecoder(StoreContext context, ModuleTypes types) {
        this.context = context;
        this.types = types;
    }

    @Override
    public Type<?> beginValue(int rdbType, RdbFlavour flavour, RdbInput in) {
        var id = ModuleTypeId.decode(in.readLength());
        if (rdbType == ModuleRdbCodes.TYPE_MODULE_PRE_GA) {
            throw createMissingTypeException(id);
        }
        ModuleType type =
                id.equals(ModuleTypeId.SHORT_FORM)
                        ? readShortFormType(in)
                        : types.findType(id.name());
        if (type == null || !type.rdbId().name().equals(id.name())) {
            throw createMissingTypeException(id);
        }
        checkVersion(id, type.codec().maxLoadableVersion());
        var scope = new CallbackScope(context);
        var input = new ModuleInput(scope, in, type.module(), type.type().name());
        valueStep =
                type.codec() instanceof BlockCodec codec
                        ? createBlockStep(
                                input,
                                scope,
                                type.isTrusted(),
                                () -> codec.createLoader(id.encodingVersion()))
                        : createObjectStep(
                                input, () -> type.objectCodec().createLoader(id.encodingVersion()));
        return type.type();
    }

    private static Predicate<Value> createBlockStep(
            ModuleInput input,
            CallbackScope scope,
            boolean isTrusted,
            Supplier<BlockCodec.Loader> factory) {
        var loader = new Lazy<>(factory);
        return value -> {
            var view = (BlockView) value;
            if (!view.exists()) {
                view.create(0);
            }
            var blocks = new ScopedBlocks(scope, view);
            try {
                return input.decodeStep(
                        in -> loader.get().loadSlice(in, isTrusted ? view : blocks));
            } finally {
                blocks.expire();
            }
        };
    }

    private static Predicate<Value> createObjectStep(
            ModuleInput input, Supplier<ObjectCodec.Loader<Object>> factory) {
        var loader = new Lazy<>(factory);
        return value ->
                input.decodeStep(in -> {
                    Object object = null;
                    try {
                        object = loader.get().loadSlice(in);
                        return object != null;
                    } finally {
                        Object stored = object != null ? object : loader.get().getPartialObject();
                        if (stored != null) {
                            ((ObjectView) value).set(stored);
                        }
                    }
                });
    }

    @Override
    public boolean decodeStep(RdbInput in, Value value) {
        return valueStep.test(value);
    }

    @Override
    public RecordDecoder beginRecord(int opcode, RdbInput in, Dataset dataset) {
        if (opcode == ModuleRdbCodes.OPCODE_KEY_METADATA) {
            return new KeyMetadataSkipper(in);
        }
        var id = ModuleTypeId.decode(in.readLength());
        AuxiliaryType type = types.findAuxiliaryType(id.name());
        ModuleRdbCodes.checkTag(ModuleRdbCodes.UNSIGNED, in.readLength());
        AuxiliaryData.Position position = ModuleRdbCodes.decodePosition(in.readLength());
        if (type == null) {
            skipEmptyRecord(id, in);
            return _ -> true;
        }
        checkVersion(id, type.getRdbId().encodingVersion());
        var input = new ModuleInput(new CallbackScope(context), in, type.module(), type.name());
        var loader =
                new Lazy<>(() ->
                        type.data().apply(dataset).createLoader(position, id.encodingVersion()));
        return _ -> input.decodeStep(fields -> loader.get().loadSlice(fields));
    }

    /**
     * Skips the auxiliary record of a missing module if it has no fields, or only a count of 0.
     * Modules such as RediSearch can write those whether or not they are used.
     */
    private static void skipEmptyRecord(ModuleTypeId id, RdbInput in) {
        long tag = in.readLength();
        if (tag == ModuleRdbCodes.UNSIGNED && in.readLength() == 0) {
            tag = in.readLength();
        }
        if (tag != ModuleRdbCodes.END) {
            throw createMissingTypeException(id);
        }
    }

    private ModuleType readShortFormType(RdbInput in) {
        String module = readName(in);
        String name = readName(in);
        ModuleType type = types.findType(name);
        if (type == null || !type.module().equals(module)) {
            throw new RdbException(
                    "The data needs the module '%.128s', for its type '%.128s'"
                            .formatted(module, name));
        }
        return type;
    }

    private String readName(RdbInput in) {
        ModuleRdbCodes.checkTag(ModuleRdbCodes.STRING, in.readLength());
        return in.readString(nameHolder).toString();
    }

    private static void checkVersion(ModuleTypeId saved, int maxVersion) {
        if (saved.encodingVersion() > maxVersion) {
            throw new RdbException(
                    "The data has encoding version %d of the module type '%s', and the module reads up to %d"
                            .formatted(saved.encodingVersion(), saved.name(), maxVersion));
        }
    }

    private static RdbException createMissingTypeException(ModuleTypeId id) {
        return new RdbException(
                "The data belongs to the module type '"
                        + id.name()
                        + "', which this server lacks"
                        + switch (id.name()) {
                            case "ft_index0" ->
                                    ". Drop the search indexes with FT.DROPINDEX and save again";
                            case "scdtype00" ->
                                    ". Empty the search dictionaries with FT.DICTDEL and save again";
                            default -> "";
                        });
    }

    /** Creates a loader inside its first slice, where the module's exceptions are handled. */
    private static final class Lazy<T> {
        private final Supplier<T> factory;
        private @Nullable T instance;

        Lazy(Supplier<T> factory) {
            this.factory = factory;
        }

        T get() {
            if (instance == null) {
                instance = factory.get();
            }
            return instance;
        }
    }
}
