package dev.aerie.modules.search.execution;

import dev.aerie.modules.search.storage.LongList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * A condition on the positions of an intersection's words. Children without words are ignored.
 *
 * @param maxSlop how many other words may lie between the first and the last
 */
record Proximity(int maxSlop, boolean isInOrder) {
    static final Proximity PHRASE = new Proximity(0, true);

    /** Each child's positions are read from the whole document, in one step. */
    static final int MAX_CHILDREN = 256;

    boolean test(Matcher[] children, int document) {
        List<LongList> positions = collectPositions(children, document);
        return positions.size() < 2
                || (isInOrder ? hasOrderedMatch(positions) : hasUnorderedMatch(positions));
    }

    /**
     * Returns the root of the squared least distances between consecutive children, as Redis does.
     */
    static int measureSlop(Matcher[] children, int document) {
        List<LongList> positions =
                children.length > MAX_CHILDREN ? List.of() : collectPositions(children, document);
        double sum = 0;
        for (int i = 1; i < positions.size(); i++) {
            double distance = (double) findLeastDistance(positions.get(i - 1), positions.get(i));
            sum += distance * distance;
        }
        return Math.max(1, sum > 0 ? (int) Math.sqrt(sum) : children.length - 1);
    }

    private static List<LongList> collectPositions(Matcher[] children, int document) {
        List<LongList> lists = new ArrayList<>(children.length);
        for (Matcher child : children) {
            var positions = new LongList();
            child.collectPositions(document, positions);
            positions.sortDistinct();
            if (positions.size() > 0) {
                lists.add(positions);
            }
        }
        return lists;
    }

    private boolean hasOrderedMatch(List<LongList> lists) {
        var cursors = new int[lists.size()];
        for (int start = 0; start < lists.getFirst().size(); start++) {
            long first = lists.getFirst().get(start);
            long last = first;
            int matchedCount = 1;
            for (;
                    matchedCount < lists.size() && last - first - (matchedCount - 1) <= maxSlop;
                    matchedCount++) {
                LongList positions = lists.get(matchedCount);
                while (positions.get(cursors[matchedCount]) <= last) {
                    if (++cursors[matchedCount] == positions.size()) {
                        return false;
                    }
                }
                last = positions.get(cursors[matchedCount]);
            }
            if (last - first - (matchedCount - 1) <= maxSlop) {
                return true;
            }
        }
        return false;
    }

    /** Slides a window over one position of each child, always moving the lowest. */
    private boolean hasUnorderedMatch(List<LongList> lists) {
        var cursors = new int[lists.size()];
        var queue =
                new PriorityQueue<Integer>(
                        Comparator.comparingLong(index -> lists.get(index).get(cursors[index])));
        long highest = 0;
        for (int i = 0; i < lists.size(); i++) {
            queue.add(i);
            highest = Math.max(highest, lists.get(i).get(0));
        }
        while (true) {
            int index = queue.remove();
            LongList positions = lists.get(index);
            if (highest - positions.get(cursors[index]) - (lists.size() - 1) <= maxSlop) {
                return true;
            }
            if (++cursors[index] == positions.size()) {
                return false;
            }
            highest = Math.max(highest, positions.get(cursors[index]));
            queue.add(index);
        }
    }

    private static long findLeastDistance(LongList first, LongList second) {
        long least = Long.MAX_VALUE;
        for (int i = 0, j = 0; i < first.size() && j < second.size(); ) {
            least = Math.min(least, Math.abs(first.get(i) - second.get(j)));
            if (first.get(i) < second.get(j)) {
                i++;
            } else {
                j++;
            }
        }
        return least;
    }
}
