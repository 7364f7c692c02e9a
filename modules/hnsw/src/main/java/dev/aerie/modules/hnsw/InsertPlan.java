package dev.aerie.modules.hnsw;

import java.util.SplittableRandom;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The level and the neighbors that a vector will get. Finding them is most of an insert's work, and
 * only reads, so it can be done on a snapshot. The index may change before the plan is applied.
 */
public final class InsertPlan {
    final int level;
    final int ef;

    /** The ids to link at each level that the graph had. */
    final int[][] neighborIds;

    private InsertPlan(int level, int ef, int[][] neighborIds) {
        this.level = level;
        this.ef = ef;
        this.neighborIds = neighborIds;
    }

    static InsertPlan create(
            VectorStorage storage, @Nullable Graph graph, EncodedVector vector, int ef) {
        if (graph == null) {
            return new InsertPlan(0, ef, new int[0][]);
        }
        int level = chooseLevel(vector.getRow(storage.getSpace()), graph.getM());
        var neighborIds = new int[Math.min(level, graph.getMaxLevel()) + 1][];
        try (var workspace = Workspace.acquire()) {
            var search = new Search(storage, workspace, new SearchRequest(vector));
            long entry = neighborIds.length == 0 ? 0 : search.descend(graph, level);
            for (int i = neighborIds.length - 1; i >= 0; i--) {
                search.searchLevel(graph, entry, i, Math.max(ef, graph.getM()));
                long[] candidates = workspace.takeResults(Integer.MAX_VALUE);
                entry = candidates[0];
                neighborIds[i] =
                        new NeighborSelector(storage, workspace, graph.getM()).select(candidates);
            }
        }
        return new InsertPlan(level, ef, neighborIds);
    }

    /** Each level has 1 in {@code m} nodes of the one below. A hash makes graphs reproducible. */
    private static int chooseLevel(byte[] row, int m) {
        var checksum = new CRC32C();
        checksum.update(row);
        double uniform = new SplittableRandom(checksum.getValue()).nextDouble();
        return (int) Math.min(-Math.log(uniform) / Math.log(m), Graph.MAX_LEVEL);
    }
}
