package dev.aerie.modules.search.index;

import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldOption;
import dev.aerie.modules.search.storage.BlockHeap;
import dev.aerie.modules.search.storage.LongList;
import dev.aerie.modules.search.storage.MultiValueColumn;
import dev.aerie.modules.search.storage.OrderedIndex;

/** A field whose values map to ordered longs, called points, which are searched by range. */
public abstract sealed class PointFieldIndex extends FieldIndex
        permits NumericFieldIndex, GeoFieldIndex, ShapeFieldIndex {
    private final boolean isIndexed;
    private final OrderedIndex orderedPoints;
    private final MultiValueColumn points;
    private final LongList stagedPoints = new LongList();

    PointFieldIndex(Field field, BlockHeap heap) {
        super(field, heap);
        isIndexed = !field.has(FieldOption.NOINDEX);
        orderedPoints = new OrderedIndex(heap.getMemory(), Integer::compare);
        points = new MultiValueColumn(heap);
    }

    /** Returns the pairs of a point and its document. */
    public final OrderedIndex getOrderedPoints() {
        return orderedPoints;
    }

    /** Returns each document's points, in the order of its values. */
    public final MultiValueColumn getPoints() {
        return points;
    }

    final void addPoint(long point) {
        stagedPoints.add(point);
    }

    @Override
    void clearValues() {
        stagedPoints.clear();
    }

    @Override
    void commitValues(int document) {
        if (points.hasValues(document, stagedPoints)) {
            return;
        }
        if (isIndexed) {
            for (int i = points.getCount(document) - 1; i >= 0; i--) {
                orderedPoints.remove(points.get(document, i), document);
            }
            for (int i = 0; i < stagedPoints.size(); i++) {
                orderedPoints.add(stagedPoints.get(i), document);
            }
        }
        points.set(document, stagedPoints);
    }
}
