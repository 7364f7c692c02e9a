package dev.aerie.modules.vectorsets;

import dev.aerie.modules.hnsw.EncodedVector;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import org.jspecify.annotations.Nullable;

/** VSIM. A long search runs on a snapshot, so it answers for the instant at which it was called. */
final class SimilarityCommand {
    private final VectorSetType sets;
    private final WorkerPool workers;
    private @Nullable VectorArgument reusedArgument;

    SimilarityCommand(VectorSetType sets, WorkerPool workers) {
        this.sets = sets;
        this.workers = workers;
    }

    void install(Registrar registrar) {
        registrar.add(
                VectorSetType.declareRead("vsim", -4)
                        .summary(
                                "Returns the elements that are most similar to a vector or to an element.")
                        .complexity("O(log(N)) for a set of N elements, and O(N) with TRUTH")
                        .syntax(
                                "key (ELE element|FP32 blob|VALUES count:integer value:double ...) [WITHSCORES] [WITHATTRIBS] [COUNT limit:integer] [EPSILON distance:double] [EF ef:integer] [FILTER expression] [FILTER-EF effort:integer] [TRUTH] [NOTHREAD]")
                        .handler((call, db, reply) ->
                                search(call, db, reply, /* mayOffload= */ true)));
    }

    private void search(Call call, Db db, Reply reply, boolean mayOffload) {
        VectorSet set = sets.find(call, db);
        if (set == null) {
            reply.array(0);
            return;
        }
        if (reusedArgument == null) {
            reusedArgument = new VectorArgument();
        }
        VectorArgument argument = reusedArgument;
        EncodedVector vector;
        int firstOption = 4;
        if (call.is(2, "ELE")) {
            int id = set.getElements().find(call.arg(3));
            if (id == ElementTable.NO_ID) {
                throw Errors.of("element not found in set");
            }
            argument.load(set, id);
            vector = argument.encode(set, null);
        } else {
            firstOption = argument.parse(call, 2);
            if (!argument.isFinite()) {
                throw VectorArgument.createInvalidError();
            }
            // A vector of the set's own dimension counts as already reduced, unless inputs have it
            // too.
            Projection projection = set.getProjection();
            boolean isReduced =
                    projection != null
                            && argument.getDimension() == set.getDimension()
                            && argument.getDimension() != projection.getInputDimension();
            vector = argument.encode(set, isReduced ? null : projection);
        }
        var query = new SimilarityQuery(call, firstOption);
        if (mayOffload
                && query.mayOffload()
                && workers.shouldOffload(
                        call, db, query.estimateNanos(set), /* prefersParallel= */ true)) {
            argument.detachVector();
            searchInBackground(call, set, query, vector);
        } else {
            query.writeReply(query.search(set, vector, () -> false), reply);
        }
    }

    private void searchInBackground(
            Call call, VectorSet set, SimilarityQuery query, EncodedVector vector) {
        long uid = set.getUid();
        long changeCount = set.getElements().getChangeCount();
        workers.offload(
                call,
                set,
                (snapshot, isCancelled) -> query.search(snapshot, vector, isCancelled),
                (matches, resumed, db, reply) -> {
                    // No invalidation would follow for a write that was made during the search.
                    if (resumed.isTracked()
                            && !isUnchanged(sets.find(resumed, db), uid, changeCount)) {
                        search(resumed, db, reply, /* mayOffload= */ false);
                    } else {
                        query.writeReply(matches, reply);
                    }
                });
    }

    private static boolean isUnchanged(@Nullable VectorSet set, long uid, long changeCount) {
        return set != null
                && set.getUid() == uid
                && set.getElements().getChangeCount() == changeCount;
    }
}
