package dev.aerie.modules.search.index;

import dev.aerie.modules.json.query.JsonMatch;
import dev.aerie.modules.search.geometry.CoordinateSystem;
import dev.aerie.modules.search.geometry.InvalidShapeException;
import dev.aerie.modules.search.geometry.Shape;
import dev.aerie.modules.search.geometry.ShapeRelation;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.schema.FieldType;
import dev.aerie.modules.search.storage.BlockHeap;
import dev.aerie.modules.search.storage.BytesColumn;
import dev.aerie.modules.search.storage.LongColumn;
import dev.aerie.modules.search.storage.LongList;
import dev.aerie.modules.search.support.WorkBudget;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesView;
import org.apache.lucene.util.NumericUtils;
import org.jspecify.annotations.Nullable;

/**
 * The shapes of one field, as WKT. A shape's point is the class of its width and its left edge, so
 * the shapes that overlap an interval of x are one range in each class.
 */
public final class ShapeFieldIndex extends PointFieldIndex {
    private static final int MIN_EXPONENT = -24;

    /** Class {@code n} has widths below 2^(MIN_EXPONENT + 2n), and the last one has all others. */
    private static final int CLASS_COUNT = 40;

    private final CoordinateSystem system;
    private final BytesColumn texts;

    /** The lowest and highest y of each shape, as two floats that are rounded outwards. */
    private final LongColumn verticalBounds;

    private final BytesView view = new BytesView();
    private @Nullable Bytes stagedText;
    private long stagedBounds;

    ShapeFieldIndex(Field field, FieldType.GeoShape type, BlockHeap heap) {
        super(field, heap);
        system = type.system();
        texts = new BytesColumn(heap);
        verticalBounds = new LongColumn(heap.getMemory());
    }

    /**
     * Returns pairs of a first and a last point that cover the shapes in {@code relation} to {@code
     * query}.
     */
    public static LongList findRanges(ShapeRelation relation, Shape query) {
        var ranges = new LongList();
        Shape.Bounds bounds = query.getBounds();
        for (int widthClass = 0; widthClass < CLASS_COUNT; widthClass++) {
            boolean needsAll = relation == ShapeRelation.DISJOINT || widthClass == CLASS_COUNT - 1;
            ranges.add(
                    toPoint(
                            widthClass,
                            needsAll
                                    ? Double.NEGATIVE_INFINITY
                                    : Math.nextDown(
                                            bounds.minX()
                                                    - Math.scalb(
                                                            1.0, MIN_EXPONENT + 2 * widthClass))));
            ranges.add(toPoint(widthClass, needsAll ? Double.POSITIVE_INFINITY : bounds.maxX()));
        }
        return ranges;
    }

    /** Returns whether the shape of {@code document} is in {@code relation} to {@code query}. */
    public boolean test(int document, ShapeRelation relation, Shape query, WorkBudget budget) {
        Bytes text = texts.get(document, view);
        if (text == null) {
            return false;
        }
        long bounds = verticalBounds.get(document);
        if (Float.intBitsToFloat((int) (bounds >>> Integer.SIZE)) > query.getBounds().maxY()
                || Float.intBitsToFloat((int) bounds) < query.getBounds().minY()) {
            return relation == ShapeRelation.DISJOINT;
        }
        budget.spend(1_000L + text.length());
        try {
            return relation.test(Shape.parseValidated(text, system), query);
        } catch (InvalidShapeException e) {
            throw SearchError.LIMIT_OVER.create("Error querying geoshape index: " + e.getReason());
        }
    }

    @Override
    void stageJson(JsonMatch match) {
        if (match.getKind() == JsonMatch.Kind.ARRAY) {
            throw createTypeError("Array type cannot represent GEOMETRY field");
        }
        super.stageJson(match);
    }

    @Override
    void addValue(Bytes value) {
        if (stagedText != null) {
            throw SearchError.GENERIC.create("GEOMETRY field does not support array type");
        }
        Shape.Bounds bounds;
        try {
            bounds = Shape.parse(value, system).getBounds();
        } catch (InvalidShapeException e) {
            throw SearchError.VALUE_BAD.create("Error indexing geoshape: " + e.getReason());
        }
        stagedText = value.copy();
        stagedBounds =
                ((long) Float.floatToIntBits(Math.nextDown((float) bounds.minY())) << Integer.SIZE)
                        | Integer.toUnsignedLong(
                                Float.floatToIntBits(Math.nextUp((float) bounds.maxY())));
        int exponent = Math.getExponent(bounds.maxX() - bounds.minX()) + 1;
        addPoint(
                toPoint(
                        Math.clamp(Math.ceilDiv(exponent - MIN_EXPONENT, 2), 0, CLASS_COUNT - 1),
                        bounds.minX()));
    }

    @Override
    void clearValues() {
        super.clearValues();
        stagedText = null;
        stagedBounds = 0;
    }

    @Override
    void commitValues(int document) {
        super.commitValues(document);
        texts.set(document, stagedText);
        verticalBounds.set(document, stagedBounds);
    }

    private static long toPoint(int widthClass, double x) {
        return ((long) widthClass << Integer.SIZE)
                + NumericUtils.floatToSortableInt((float) x + 0f);
    }
}
