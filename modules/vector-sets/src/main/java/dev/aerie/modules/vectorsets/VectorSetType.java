package dev.aerie.modules.vectorsets;

import dev.aerie.modules.hnsw.EncodedVector;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.api.type.Digest;
import dev.aerie.redis.api.type.ObjectCodec;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.ObjectValue;
import dev.aerie.redis.api.value.Type;
import org.jspecify.annotations.Nullable;

/** The value type of one server, and what its commands share. */
final class VectorSetType implements ObjectCodec<VectorSet> {
    private final Type<ObjectValue<VectorSet>> type = Type.ofObjects("vectorset", this);
    private long nextUid;

    /** Starts the declaration of a command that reads the set at its first argument. */
    static CommandBuilder declareRead(String name, int arity) {
        return declare(name, arity).flags(Flag.READONLY).key(1, KeyFlag.RO, KeyFlag.ACCESS);
    }

    static CommandBuilder declareWrite(String name, int arity) {
        return declare(name, arity)
                .flags(Flag.WRITE)
                .key(1, KeyFlag.RW, KeyFlag.ACCESS, KeyFlag.UPDATE);
    }

    private static CommandBuilder declare(String name, int arity) {
        return Command.named(name).arity(arity).since("8.0.0").group("vector_set");
    }

    Type<ObjectValue<VectorSet>> getType() {
        return type;
    }

    /** Returns the set at the first argument of {@code call}, for reading, or null. */
    @Nullable VectorSet find(Call call, Db db) {
        try (var value = db.forRead(call.arg(1), type)) {
            return value.get();
        }
    }

    /** Returns an empty set, which has no off-heap memory yet. */
    VectorSet create(Quantization quantization, int dimension, int m) {
        return new VectorSet(nextUid++, quantization, dimension, m);
    }

    @Override
    public int encodingVersion() {
        return 0;
    }

    @Override
    public RdbSaver createSaver(VectorSet set) {
        return new VectorSetSaver(set);
    }

    @Override
    public Loader<VectorSet> createLoader(int encodingVersion) {
        return new VectorSetLoader(this);
    }

    @Override
    public VectorSet copy(VectorSet set) {
        return set.copy(nextUid++);
    }

    @Override
    public long memoryUsage(VectorSet set) {
        return set.getMemoryUsage();
    }

    @Override
    public VectorSet freeze(VectorSet set) {
        return set.createSnapshot();
    }

    @Override
    public boolean freeSlice(VectorSet set) {
        return set.getVectors().closeSlice();
    }

    /** Leaves out the graph, which depends on the order of the inserts. */
    @Override
    public boolean digest(VectorSet set, Digest digest) {
        var vector = new EncodedVector();
        var buffer = new BytesBuilder();
        for (int slot = 0; slot < set.size(); slot++) {
            int id = set.getVectors().getId(slot);
            digest.add(set.getElements().readName(id, buffer));
            digest.add(set.getElements().readAttributes(id, buffer));
            digest.add(set.readQuantizedBytes(id, vector, buffer));
            digest.add(set.getDimension()).endItem();
        }
        return true;
    }
}
