package dev.aerie.modules.search.index;

import dev.aerie.modules.json.query.JsonMatch;
import dev.aerie.modules.search.expression.PropertyValue;
import dev.aerie.modules.search.schema.Field;
import dev.aerie.modules.search.storage.BlockHeap;
import dev.aerie.modules.search.syntax.SearchError;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Doubles;
import org.apache.lucene.util.NumericUtils;
import org.jspecify.annotations.Nullable;

/** The numbers of one field. */
public final class NumericFieldIndex extends PointFieldIndex {
    NumericFieldIndex(Field field, BlockHeap heap) {
        super(field, heap);
    }

    /** Returns the point of {@code number}. Adjacent doubles have adjacent points. */
    public static long toPoint(double number) {
        return NumericUtils.doubleToSortableLong(number + 0.0);
    }

    @Override
    public boolean hasSortValues() {
        return true;
    }

    @Override
    public @Nullable PropertyValue getSortValue(int document) {
        return getPoints().getCount(document) == 0
                ? null
                : PropertyValue.of(NumericUtils.sortableLongToDouble(getPoints().get(document, 0)));
    }

    @Override
    void stageJsonScalar(JsonMatch scalar) {
        switch (scalar.getKind()) {
            case INTEGER, DOUBLE -> addPoint(toPoint(scalar.getDouble()));
            case STRING ->
                    throw createTypeError(
                            "String type can represent only TEXT, TAG, GEO or GEOMETRY field");
            default -> super.stageJsonScalar(scalar);
        }
    }

    @Override
    void addValue(Bytes value) {
        double number = Doubles.parse(value);
        if (Double.isNaN(number)) {
            throw SearchError.NUMERIC_VALUE_INVALID.create(
                    "Invalid numeric value: '%.128s'".formatted(value.toLatin1()));
        }
        addPoint(toPoint(number));
    }
}
