package dev.aerie.modules.hnsw;

import java.util.Arrays;

/**
 * Selects a new node's neighbors among its candidates, nearest first. One that is nearer to a
 * selected one than to the new node is skipped, so that the links lead in different directions.
 */
final class NeighborSelector {
    /**
     * Candidates are compared in batches of this size, since the later ones are often not needed.
     */
    private static final int BATCH_SIZE = 32;

    private final VectorStorage storage;
    private final Workspace workspace;
    private final int[] selected;
    private final int[] batchSlots = new int[BATCH_SIZE];
    private final float[] batchDistances = new float[BATCH_SIZE];
    private int selectedCount;
    private int batchCount;

    NeighborSelector(VectorStorage storage, Workspace workspace, int m) {
        this.storage = storage;
        this.workspace = workspace;
        selected = new int[m];
    }

    /** Returns the ids of up to {@code m} of the sorted {@code candidates}. */
    int[] select(long[] candidates) {
        for (int start = 0;
                start < candidates.length && selectedCount < selected.length;
                start += BATCH_SIZE) {
            batchCount = Math.min(BATCH_SIZE, candidates.length - start);
            for (int i = 0; i < batchCount; i++) {
                batchSlots[i] = Candidates.getSlot(candidates[start + i]);
                batchDistances[i] = Candidates.getDistance(candidates[start + i]);
            }
            selectFromBatch();
        }
        // A node with few links is easily missed, so the nearest skipped ones make up a minimum.
        int diverseCount = selectedCount;
        int nextDiverse = 0;
        for (int i = 0; i < candidates.length && selectedCount < selected.length / 2; i++) {
            int slot = Candidates.getSlot(candidates[i]);
            if (nextDiverse < diverseCount && selected[nextDiverse] == slot) {
                nextDiverse++;
            } else {
                selected[selectedCount++] = slot;
            }
        }
        var ids = new int[selectedCount];
        Arrays.setAll(ids, i -> storage.getId(selected[i]));
        return ids;
    }

    private void selectFromBatch() {
        for (int i = 0; i < selectedCount && batchCount > 0; i++) {
            skipNearerTo(selected[i]);
        }
        while (batchCount > 0 && selectedCount < selected.length) {
            int slot = batchSlots[0];
            selected[selectedCount++] = slot;
            batchCount--;
            System.arraycopy(batchSlots, 1, batchSlots, 0, batchCount);
            System.arraycopy(batchDistances, 1, batchDistances, 0, batchCount);
            if (batchCount > 0 && selectedCount < selected.length) {
                skipNearerTo(slot);
            }
        }
    }

    private void skipNearerTo(int slot) {
        DistanceFunction from =
                storage.read(slot, workspace.vector).getDistanceFunction(storage.getSpace());
        float[] distances = workspace.computeDistances(storage, from, batchSlots, batchCount);
        int keptCount = 0;
        for (int i = 0; i < batchCount; i++) {
            boolean isKept = distances[i] >= batchDistances[i];
            batchSlots[keptCount] = batchSlots[i];
            batchDistances[keptCount] = batchDistances[i];
            keptCount += isKept ? 1 : 0;
        }
        batchCount = keptCount;
    }
}
