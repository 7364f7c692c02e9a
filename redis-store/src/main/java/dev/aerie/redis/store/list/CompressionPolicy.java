package dev.aerie.redis.store.list;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;

/**
 * Applies {@code list-compress-depth} to the nodes that a write has changed or shifted. Any node
 * works in either encoding, so a change of the setting needs no pass over existing lists.
 */
final class CompressionPolicy {
    /** The most nodes that one write can push away from an end: a split, and a new one. */
    private static final int MAX_ADDED_NODES = 2;

    private final NodeDirectory directory;
    private final QuicklistNodes nodes;
    private int depth;

    CompressionPolicy(Settings settings, NodeDirectory directory, QuicklistNodes nodes) {
        this.directory = directory;
        this.nodes = nodes;
        Setting.ofInt("list-compress-depth", 0, 0, Integer.MAX_VALUE)
                .summary(
                        "How many nodes at each end of a list stay uncompressed. 0 compresses none.")
                .declareIn(settings)
                .follow(value -> depth = value);
    }

    /** Compresses or decompresses the existing nodes from index {@code from} up to {@code to}. */
    void applyToRange(long body, int from, int to) {
        if (depth == 0) {
            return;
        }
        int nodeCount = directory.nodeCount(body);
        for (int node = Math.max(from, 0); node < Math.min(to, nodeCount); node++) {
            if (node < depth || node >= nodeCount - depth) {
                nodes.decompress(body, node);
            } else {
                nodes.compress(body, node);
            }
        }
    }

    /** Must follow a write that may have changed the node count from {@code formerNodeCount}. */
    void applyToEnds(long body, int formerNodeCount) {
        if (depth == 0) {
            return;
        }
        int nodeCount = directory.nodeCount(body);
        if (nodeCount != formerNodeCount) {
            int span =
                    Math.min(depth, nodeCount)
                            + Math.clamp(nodeCount - formerNodeCount, 0, MAX_ADDED_NODES);
            applyToRange(body, 0, span);
            applyToRange(body, nodeCount - span, nodeCount);
        }
    }
}
