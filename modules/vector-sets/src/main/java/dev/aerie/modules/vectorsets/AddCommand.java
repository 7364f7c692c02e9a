package dev.aerie.modules.vectorsets;

import dev.aerie.modules.hnsw.EncodedVector;
import dev.aerie.modules.hnsw.InsertPlan;
import dev.aerie.modules.hnsw.VectorIndex;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ObjectValue;
import org.jspecify.annotations.Nullable;

/**
 * VADD. A long search for the new element's neighbors runs on a snapshot, and the write follows it.
 */
final class AddCommand {
    private static final int DEFAULT_EF = 200;
    private static final int MIN_M = 4;

    private final VectorSetType sets;
    private final WorkerPool workers;
    private @Nullable VectorArgument reusedArgument;

    /**
     * The arguments besides the vector.
     *
     * @param reducedDimension that of REDUCE, or 0
     */
    private record Options(
            int reducedDimension,
            Bytes name,
            @Nullable Bytes attributes,
            Quantization quantization,
            int m,
            int ef,
            boolean isCas) {}

    /** The neighbors that were found in the set {@code setUid}. */
    private record PreparedInsert(long setUid, InsertPlan plan) {}

    AddCommand(VectorSetType sets, WorkerPool workers) {
        this.sets = sets;
        this.workers = workers;
    }

    void install(Registrar registrar) {
        registrar.add(
                VectorSetType.declareWrite("vadd", -5)
                        .flags(Flag.DENYOOM)
                        .summary("Adds an element to a vector set, or replaces its vector.")
                        .complexity("O(log(N)) for a set of N elements")
                        .syntax(
                                "key [REDUCE dim:integer] (FP32 blob|VALUES count:integer value:double ...) element [CAS] [NOQUANT|Q8|BIN] [EF ef:integer] [SETATTR attributes] [M links:integer]")
                        .handler((call, db, reply) -> add(call, db, reply, null)));
    }

    private void add(Call call, Db db, Reply reply, @Nullable PreparedInsert prepared) {
        if (reusedArgument == null) {
            reusedArgument = new VectorArgument();
        }
        VectorArgument argument = reusedArgument;
        Options options = parse(call, argument);
        // Redis accepts such a vector, so its replica and its files must.
        if (!argument.isFinite() && !db.isReplaying()) {
            throw VectorArgument.createInvalidError();
        }
        try (var value = db.forWrite(call.arg(1), sets.getType())) {
            db.reserveMemory(
                    (long) options.name.length()
                            + (options.attributes == null ? 0 : options.attributes.length()));
            VectorSet set = value.get();
            if (set == null) {
                set = createSet(db, value, argument.getDimension(), options);
            } else {
                checkCompatible(set, argument.getDimension(), options);
            }
            EncodedVector vector = argument.encode(set, set.getProjection());
            if (prepared == null
                    && workers.shouldOffload(
                            call,
                            db,
                            WorkerPool.estimateNanos(set, options.ef, 0),
                            options.isCas)) {
                argument.detachVector();
                planInBackground(call, set, vector, options.ef);
                return;
            }
            InsertPlan plan =
                    prepared != null && prepared.setUid == set.getUid() ? prepared.plan : null;
            boolean isNew = set.getElements().find(options.name) == ElementTable.NO_ID;
            value.edit(edited -> insert(edited, options, vector, argument.getMagnitude(), plan));
            reply.bool(isNew);
        }
        if (prepared != null) {
            call.propagateAsIs();
        }
    }

    private void planInBackground(Call call, VectorSet set, EncodedVector vector, int ef) {
        workers.offload(
                call,
                set,
                (snapshot, _) ->
                        new PreparedInsert(
                                snapshot.getUid(), snapshot.getVectors().planInsert(vector, ef)),
                (prepared, resumed, db, reply) -> add(resumed, db, reply, prepared));
    }

    private static void insert(
            VectorSet set,
            Options options,
            EncodedVector vector,
            float magnitude,
            @Nullable InsertPlan plan) {
        ElementTable elements = set.getElements();
        int id = elements.find(options.name);
        if (id == ElementTable.NO_ID) {
            id = elements.add(options.name);
        }
        elements.setMagnitude(id, magnitude);
        if (options.attributes != null) {
            elements.setAttributes(id, options.attributes);
        }
        if (plan == null) {
            set.getIndex().put(id, vector, options.ef);
        } else {
            set.getIndex().put(id, vector, plan);
        }
        set.recordNodeId(set.getLastNodeId() + 1);
    }

    private VectorSet createSet(
            Db db, ObjectValue<VectorSet> value, int dimension, Options options) {
        long entryCount = (long) dimension * options.reducedDimension;
        if (entryCount > Projection.MAX_ENTRY_COUNT && !db.isReplaying()) {
            throw Errors.of(
                    "the projection matrix would have more than "
                            + Projection.MAX_ENTRY_COUNT
                            + " entries");
        }
        db.reserveMemory(entryCount * Float.BYTES);
        VectorSet set =
                sets.create(
                        options.quantization,
                        entryCount > 0 ? options.reducedDimension : dimension,
                        options.m);
        value.set(set);
        if (entryCount > 0) {
            set.addProjection(dimension).fillWithHadamardRows();
        }
        return set;
    }

    private static void checkCompatible(VectorSet set, int dimension, Options options) {
        if (options.quantization != set.getQuantization()) {
            throw Errors.of("asked quantization mismatch with existing vector set");
        }
        if (options.m != set.getVectors().getM()) {
            throw Errors.of("asked M value mismatch with existing vector set");
        }
        boolean hasProjection = set.getProjection() != null;
        if (set.getDimension() != (hasProjection ? options.reducedDimension : dimension)) {
            throw VectorArgument.createDimensionError(dimension, set);
        }
        if (options.reducedDimension > 0 && !hasProjection) {
            throw Errors.of("cannot add projection to existing set without projection");
        }
    }

    private static Options parse(Call call, VectorArgument argument) {
        boolean isReduced = call.is(2, "REDUCE");
        long reducedDimension =
                isReduced ? call.asLong(3, 1, Long.MAX_VALUE, "invalid vector specification") : 0;
        int nameIndex = argument.parse(call, isReduced ? 4 : 2);
        if (reducedDimension > argument.getDimension()) {
            throw VectorArgument.createInvalidError();
        }
        if (nameIndex == call.count()) {
            throw Errors.wrongArity(call.command());
        }
        Bytes attributes = null;
        Quantization quantization = Quantization.Q8;
        int m = VectorSet.DEFAULT_M;
        int ef = DEFAULT_EF;
        boolean isCas = false;
        for (int i = nameIndex + 1; i < call.count(); i++) {
            boolean hasValue = i + 1 < call.count();
            if (call.is(i, "CAS")) {
                isCas = true;
            } else if (call.is(i, "EF") && hasValue) {
                ef = SimilarityQuery.parseEf(call, ++i);
            } else if (call.is(i, "M") && hasValue) {
                m = (int) call.asLong(++i, MIN_M, VectorIndex.MAX_M, "invalid M");
            } else if (call.is(i, "SETATTR") && hasValue) {
                attributes = call.arg(++i);
            } else if (call.is(i, "NOQUANT")) {
                quantization = Quantization.NONE;
            } else if (call.is(i, "BIN")) {
                quantization = Quantization.BINARY;
            } else if (call.is(i, "Q8")) {
                quantization = Quantization.Q8;
            } else {
                throw Errors.of("invalid option after element");
            }
        }
        return new Options(
                (int) reducedDimension,
                call.arg(nameIndex),
                attributes,
                quantization,
                m,
                ef,
                isCas);
    }
}
