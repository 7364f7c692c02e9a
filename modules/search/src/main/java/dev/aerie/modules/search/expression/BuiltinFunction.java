package dev.aerie.modules.search.expression;

import static dev.aerie.modules.search.expression.DateFunctions.extractField;

import dev.aerie.modules.search.syntax.SearchError;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;

/** The functions of the expression language, with their minimum and maximum argument counts. */
@SuppressWarnings("ImmutableEnumChecker") // the implementations have no state
enum BuiltinFunction {
    ABS(Math::abs),
    CEIL(Math::ceil),
    EXP(Math::exp),
    FLOOR(Math::floor),
    LOG(Math::log),
    LOG2(BuiltinFunction::computeLog2),
    SQRT(Math::sqrt),

    CASE(3, 3, arguments -> arguments.evaluate(arguments.evaluate(0).isTrue() ? 1 : 2)),
    EXISTS(1, 1, arguments -> PropertyValue.of(arguments.isPresent(0))),
    MATCHED_TERMS(0, 1, BuiltinFunction::listMatchedTerms),
    GEODISTANCE(2, 4, GeoDistance::compute),

    CONTAINS(2, 2, StringFunctions::countOccurrences),
    FORMAT(1, 65_535, StringFunctions::format),
    LOWER(1, 1, arguments -> StringFunctions.convertCase(arguments.evaluate(0), 'A', 'Z')),
    UPPER(1, 1, arguments -> StringFunctions.convertCase(arguments.evaluate(0), 'a', 'z')),
    SPLIT(1, 3, StringFunctions::split),
    STARTSWITH(2, 2, StringFunctions::startsWith),
    STRLEN(1, 1, arguments -> PropertyValue.of(arguments.evaluateText(0).length())),
    SUBSTR(3, 3, StringFunctions::getSubstring),
    TO_NUMBER(1, 1, StringFunctions::toNumber),
    TO_STR(1, 1, arguments -> PropertyValue.of(arguments.evaluate(0).toText())),

    TIMEFMT(1, 2, DateFunctions::formatTime),
    PARSETIME(2, 2, DateFunctions::parseTime),
    MINUTE(1, 1, extractField(time -> time.withSecond(0).toEpochSecond())),
    HOUR(1, 1, extractField(time -> time.truncatedTo(ChronoUnit.HOURS).toEpochSecond())),
    DAY(1, 1, extractField(time -> time.truncatedTo(ChronoUnit.DAYS).toEpochSecond())),
    MONTH(
            1,
            1,
            extractField(
                    time -> time.truncatedTo(ChronoUnit.DAYS).withDayOfMonth(1).toEpochSecond())),
    YEAR(1, 1, extractField(OffsetDateTime::getYear)),
    MONTHOFYEAR(1, 1, extractField(time -> time.getMonthValue() - 1)),
    DAYOFMONTH(1, 1, extractField(OffsetDateTime::getDayOfMonth)),
    DAYOFWEEK(1, 1, extractField(time -> time.getDayOfWeek().getValue() % 7)),
    DAYOFYEAR(1, 1, extractField(time -> time.getDayOfYear() - 1));

    private static final int MAX_MATCHED_TERMS = 100;

    private final int minArguments;
    private final int maxArguments;
    private final Function<FunctionArguments, PropertyValue> implementation;

    BuiltinFunction(DoubleUnaryOperator operator) {
        this(
                1,
                1,
                arguments ->
                        PropertyValue.of(operator.applyAsDouble(arguments.evaluate(0).toNumber())));
    }

    BuiltinFunction(
            int minArguments,
            int maxArguments,
            Function<FunctionArguments, PropertyValue> implementation) {
        this.minArguments = minArguments;
        this.maxArguments = maxArguments;
        this.implementation = implementation;
    }

    /** Returns the function {@code name}, which must accept {@code argumentCount} arguments. */
    static BuiltinFunction find(String name, int argumentCount) {
        BuiltinFunction function =
                Arrays.stream(values())
                        .filter(candidate -> candidate.name().equalsIgnoreCase(name))
                        .findAny()
                        .orElseThrow(() ->
                                SearchError.EXPR.create("Unknown function name '" + name + "'"));
        int min = function.minArguments;
        int max = function.maxArguments;
        if (argumentCount < min || argumentCount > max) {
            String expected = min == max ? Integer.toString(min) : "between " + min + " and " + max;
            throw SearchError.EXPR.create(
                    "Function '%s' expects %s arguments, but got %d"
                            .formatted(name, expected, argumentCount));
        }
        return function;
    }

    String getName() {
        return name().toLowerCase(Locale.ROOT);
    }

    PropertyValue apply(FunctionArguments arguments) {
        return implementation.apply(arguments);
    }

    /** Splits off the binary exponent, so that the result is exact for a power of two. */
    private static double computeLog2(double number) {
        int exponent = Math.getExponent(number);
        return exponent + Math.log(Math.scalb(number, -exponent)) / Math.log(2);
    }

    private static PropertyValue listMatchedTerms(FunctionArguments arguments) {
        double requested = arguments.getCount() == 1 ? arguments.evaluate(0).toNumber() : 0;
        int limit =
                requested >= 1 && requested <= MAX_MATCHED_TERMS
                        ? (int) requested
                        : MAX_MATCHED_TERMS;
        List<PropertyValue> terms =
                arguments.scope().getMatchedTerms().stream()
                        .limit(limit)
                        .map(PropertyValue::of)
                        .toList();
        return terms.isEmpty() ? PropertyValue.Null.INSTANCE : new PropertyValue.Sequence(terms);
    }
}
