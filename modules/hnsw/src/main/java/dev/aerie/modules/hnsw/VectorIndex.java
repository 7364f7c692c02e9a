package dev.aerie.modules.hnsw;

import dev.aerie.modules.hnsw.memory.PagePool;
import dev.aerie.modules.hnsw.memory.PagedTable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Off-heap vectors by id, with or without an HNSW graph. One thread owns the index, and other
 * threads read its {@linkplain #createSnapshot snapshots}. It must be closed.
 *
 * <p>Ids are not negative, and should be dense: each one up to the highest takes 4 bytes.
 */
public final class VectorIndex extends VectorReader implements AutoCloseable {
    public static final int MIN_M = 2;
    public static final int MAX_M = 4096;

    private final PagePool pool;

    private VectorIndex(PagePool pool, VectorStorage storage, @Nullable Graph graph) {
        super(storage, graph);
        this.pool = pool;
    }

    /** Returns an index whose searches compare the query with every vector. */
    public static VectorIndex createFlat(VectorSpace space) {
        var pool = new PagePool();
        return new VectorIndex(pool, new VectorStorage(space, pool), null);
    }

    /** Returns an index with a graph, in which a new node gets up to {@code m} links a level. */
    public static VectorIndex createHnsw(VectorSpace space, int m) {
        if (m < MIN_M || m > MAX_M) {
            throw new IllegalArgumentException(
                    "m must be from %d to %d, not %d".formatted(MIN_M, MAX_M, m));
        }
        var pool = new PagePool();
        return new VectorIndex(pool, new VectorStorage(space, pool), new Graph(m, pool));
    }

    /** Adds or replaces the vector of {@code id}. A flat index ignores {@code efConstruction}. */
    public void put(int id, EncodedVector vector, int efConstruction) {
        var _ = remove(id);
        put(id, vector, planInsert(vector, efConstruction));
    }

    /**
     * Adds or replaces the vector of {@code id}, by a {@code plan} from this index or a snapshot.
     */
    public void put(int id, EncodedVector vector, InsertPlan plan) {
        var _ = remove(id);
        if (graph == null) {
            var _ = storage.add(id, vector);
            return;
        }
        try (var workspace = Workspace.acquire()) {
            var editor = new GraphEditor(storage, graph, workspace);
            editor.insert(id, vector, editor.canApply(plan) ? plan : planInsert(vector, plan.ef));
        }
    }

    /** Deletes the vector of {@code id} and its node, and returns whether there was one. */
    public boolean remove(int id) {
        if (!contains(id)) {
            return false;
        }
        if (graph == null) {
            storage.remove(getSlot(id));
        } else {
            try (var workspace = Workspace.acquire()) {
                new GraphEditor(storage, graph, workspace).remove(getSlot(id));
            }
        }
        return true;
    }

    /** Starts a snapshot in constant time. Until it is closed, a write first copies its page. */
    public VectorSnapshot createSnapshot() {
        checkOpen();
        return new VectorSnapshot(
                storage.mapTables(PagedTable::freeze),
                graph == null ? null : graph.mapTables(PagedTable::freeze),
                pool.pin());
    }

    public VectorIndex copy() {
        checkOpen();
        var newPool = new PagePool();
        UnaryOperator<PagedTable> copier = table -> table.copy(newPool);
        return new VectorIndex(
                newPool, storage.mapTables(copier), graph == null ? null : graph.mapTables(copier));
    }

    /** Returns the pool, whose further tables are counted, pinned and closed with this index. */
    public PagePool getPagePool() {
        return pool;
    }

    /** Returns the bytes in pages, without those that only snapshots retain. */
    public long getMemoryUsage() {
        return pool.getMemoryUsage();
    }

    @Override
    boolean freeSlice() {
        return pool.closeSlice();
    }
}
