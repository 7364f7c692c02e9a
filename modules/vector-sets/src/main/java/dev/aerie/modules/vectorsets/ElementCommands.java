package dev.aerie.modules.vectorsets;

import dev.aerie.modules.hnsw.EncodedVector;
import dev.aerie.modules.hnsw.VectorReader;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import org.jspecify.annotations.Nullable;

/** The commands on one element, which their second argument names. */
final class ElementCommands {
    private final VectorSetType sets;
    private final BytesBuilder buffer = new BytesBuilder();

    @FunctionalInterface
    private interface ElementAction {
        void apply(VectorSet set, int id);
    }

    ElementCommands(VectorSetType sets) {
        this.sets = sets;
    }

    void install(Registrar registrar) {
        registrar.add(
                VectorSetType.declareWrite("vrem", 3)
                        .summary("Removes an element from a vector set.")
                        .complexity("O(log(N)) for a set of N elements")
                        .syntax("key element")
                        .handler((call, db, reply) ->
                                reply.bool(editElement(call, db, VectorSet::remove))),
                VectorSetType.declareWrite("vsetattr", 4)
                        .flags(Flag.FAST)
                        .summary("Sets an element's attributes, or removes them if they are empty.")
                        .complexity("O(log(N)) for a set of N elements")
                        .syntax("key element attributes")
                        .handler(this::setAttributes),
                VectorSetType.declareRead("vgetattr", 3)
                        .flags(Flag.FAST)
                        .summary("Returns an element's attributes.")
                        .complexity("O(log(N)) for a set of N elements")
                        .syntax("key element")
                        .handler((call, db, reply) ->
                                readElement(
                                        call,
                                        db,
                                        reply,
                                        (set, id) ->
                                                writeAttributes(
                                                        set.getElements()
                                                                .readAttributes(id, buffer),
                                                        reply))),
                VectorSetType.declareRead("vismember", 3)
                        .since("8.2.0")
                        .summary("Returns whether a vector set has an element.")
                        .complexity("O(log(N)) for a set of N elements")
                        .syntax("key element")
                        .handler((call, db, reply) ->
                                reply.bool(
                                        findElement(sets.find(call, db), call)
                                                != ElementTable.NO_ID)),
                VectorSetType.declareRead("vemb", -3)
                        .flags(Flag.FAST)
                        .summary("Returns an element's vector.")
                        .complexity("O(log(N)) for a set of N elements")
                        .syntax("key element [RAW]")
                        .handler(this::getVector),
                VectorSetType.declareRead("vlinks", -3)
                        .flags(Flag.FAST)
                        .summary("Returns an element's neighbors at each level of the graph.")
                        .complexity("O(log(N)) for a set of N elements")
                        .syntax("key element [WITHSCORES]")
                        .handler(this::getLinks));
    }

    static void writeAttributes(Bytes attributes, Reply reply) {
        if (attributes.isEmpty()) {
            reply.nullValue();
        } else {
            reply.bulk(attributes);
        }
    }

    private static int findElement(@Nullable VectorSet set, Call call) {
        return set == null ? ElementTable.NO_ID : set.getElements().find(call.arg(2));
    }

    /** Lets {@code action} reply for the element, or replies with a null if it is missing. */
    private void readElement(Call call, Db db, Reply reply, ElementAction action) {
        VectorSet set = sets.find(call, db);
        int id = findElement(set, call);
        if (set == null || id == ElementTable.NO_ID) {
            reply.nullValue();
        } else {
            action.apply(set, id);
        }
    }

    /**
     * Applies {@code action} to the element, and returns whether it exists. An emptied set is
     * deleted.
     */
    private boolean editElement(Call call, Db db, ElementAction action) {
        try (var value = db.forWrite(call.arg(1), sets.getType())) {
            VectorSet set = value.get();
            int id = findElement(set, call);
            if (set == null || id == ElementTable.NO_ID) {
                return false;
            }
            value.edit(edited -> action.apply(edited, id));
            if (set.size() == 0) {
                value.delete();
            }
            return true;
        }
    }

    private void setAttributes(Call call, Db db, Reply reply) {
        db.reserveMemory(call.arg(3).length());
        reply.bool(
                editElement(
                        call, db, (set, id) -> set.getElements().setAttributes(id, call.arg(3))));
    }

    private void getVector(Call call, Db db, Reply reply) {
        for (int i = 3; i < call.count(); i++) {
            if (!call.is(i, "RAW")) {
                throw Errors.of("invalid option");
            }
        }
        readElement(
                call,
                db,
                reply,
                call.count() == 3
                        ? (set, id) -> writeVector(set, id, reply)
                        : (set, id) -> writeRawVector(set, id, reply));
    }

    private static void writeVector(VectorSet set, int id, Reply reply) {
        var elements = new float[set.getDimension()];
        set.readApproximateVector(id, new EncodedVector(), elements);
        reply.array(elements.length);
        for (float element : elements) {
            reply.number(element);
        }
    }

    private void writeRawVector(VectorSet set, int id, Reply reply) {
        var vector = new EncodedVector();
        boolean hasRange = set.getQuantization() == Quantization.Q8;
        reply.array(hasRange ? 4 : 3);
        reply.status(set.getQuantization().label);
        reply.bulk(set.readQuantizedBytes(id, vector, buffer));
        reply.number(set.getElements().getMagnitude(id));
        if (hasRange) {
            reply.number(vector.getRange());
        }
    }

    private void getLinks(Call call, Db db, Reply reply) {
        boolean withScores = call.is(3, "WITHSCORES");
        if (call.count() > (withScores ? 4 : 3)) {
            throw Errors.wrongArity(call.command());
        }
        readElement(
                call,
                db,
                reply,
                (set, id) -> {
                    VectorReader vectors = set.getVectors();
                    EncodedVector vector = vectors.readVector(id, new EncodedVector());
                    int slot = vectors.getSlot(id);
                    reply.array(vectors.getLevel(slot) + 1L);
                    for (int level = vectors.getLevel(slot); level >= 0; level--) {
                        int[] links = vectors.getLinks(slot, level);
                        if (withScores) {
                            reply.map(links.length);
                        } else {
                            reply.array(links.length);
                        }
                        for (int link : links) {
                            int neighbor = vectors.getId(link);
                            reply.bulk(set.getElements().readName(neighbor, buffer));
                            if (withScores) {
                                reply.number(
                                        (float)
                                                SimilarityQuery.toScore(
                                                        (float)
                                                                vectors.getDistance(
                                                                        vector, neighbor)));
                            }
                        }
                    }
                });
    }
}
