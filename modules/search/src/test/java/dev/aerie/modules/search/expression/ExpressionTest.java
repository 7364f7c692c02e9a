package dev.aerie.modules.search.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionTest {
    private static final Map<String, PropertyValue> PROPERTIES =
            Map.of(
                    "price", PropertyValue.of(12.5),
                    "count", PropertyValue.of(Bytes.of("4")),
                    "name", PropertyValue.of(Bytes.of("Blue Tit")),
                    "a.b", PropertyValue.of(7));

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            textBlock =
                    """
                    1 + 2 * 3 - 4 / 8; 6.5
                    2 ^ 3 ^ 2; 512
                    -2 ^ 2; 4
                    7 % 4 -1; 2
                    @price * @count; 50
                    @a\\.b; 7
                    1 / 3; 0.333333333333
                    1e20 + 0.5; 1e+20
                    0.00001234; 1.234e-05
                    1 / 0; inf
                    -inf; -inf
                    0 / 0; nan
                    (0 / 0) == 1; 0
                    @count == 4 && @name != 4; 1
                    @count < '10'; 0
                    @count < 10; 1
                    !@price == 3; 1
                    1 || @missing; 1
                    0 && @missing; 0
                    NULL < -inf; 1
                    exists(@missing) + exists(@price); 1
                    case(@price > 10, 'high', @missing); high
                    LOG2(2 ^ 29) + floor(-1.5) + ceil(0.1) + abs(-1) + sqrt(4) + exp(0) + log(1); 32
                    sqrt('x'); nan
                    upper(@name); BLUE TIT
                    lower("A\\"B"); a"b
                    substr(@name, -3, 2); Ti
                    substr(@name, 1, -4); lue
                    format('%s%% of %s %s', 5, @name, NULL); 5% of Blue Tit (null)
                    contains('aaabaa', 'aa') + startswith(@name, 'Blue') + strlen('é'); 6
                    to_number('1.50') + strlen(to_str(100)); 4.5
                    geodistance('13.361389,38.115556', 15.087269, 37.502669); 166274.26
                    geodistance(1, '2,3', 4); nan
                    timefmt(1517417144); 2018-01-31T16:45:44Z
                    timefmt(1517417144, '%Y%m%d%H%M%S%y%e%u'); 2018013116454418313
                    timefmt(86400, '%a %e %b %y %I:%M %p %j %w %U %z'); Fri  2 Jan 70 12:00 AM 002 5 00 +0000
                    parsetime('20180131 4:45 pm', '%Y%m%d %I:%M %p'); 1517417100
                    parsetime('31 January 2018 18:45:44+02:00', '%d %b %Y %T%z'); 1517417144
                    parsetime('2018-13-01', '%F') == NULL; 1
                    format('%s %s %s %s', minute(1517417144), hour(1517417144), day(1517417144), month(1517417144)); 1517417100 1517414400 1517356800 1514764800
                    format('%s %s %s', year(1517417144), monthofyear(1517417144), dayofmonth(1517417144)); 2018 0 31
                    format('%s %s %s', dayofweek(1517417144), dayofyear(1517417144), day(-1)); 3 30 (null)
                    """)
    void evaluatesExpression(String text, String expected) {
        assertThat(evaluate(text).toText().toString()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            textBlock =
                    """
                    1 +; SEARCH_EXPR Syntax error at offset 3
                    1 < 2 < 3; SEARCH_EXPR Syntax error at offset 6 near '< 3'
                    'open; SEARCH_EXPR Syntax error
                    price; SEARCH_EXPR Unknown symbol 'price'
                    nope(1); SEARCH_EXPR Unknown function name 'nope'
                    abs(1, 2); SEARCH_EXPR Function 'abs' expects 1 arguments, but got 2
                    @missing + 1; SEARCH_VALUE_NOT_FOUND
                    @name + 1; SEARCH_NUMERIC_VALUE_INVALID Invalid numeric value
                    @name < 1; SEARCH_NUMERIC_VALUE_INVALID Error converting string
                    strlen(1); SEARCH_PARSE_ARGS Invalid type for argument 0 in function 'strlen'
                    format('%d', 1); SEARCH_PARSE_ARGS Unknown format specifier
                    timefmt(0, '%Q'); SEARCH_PARSE_ARGS Unknown time conversion '%Q'
                    """)
    void rejectsExpression(String text, String expectedStart) {
        String error = catchThrowableOfType(CommandException.class, () -> evaluate(text)).reply();
        assertThat(error).startsWith(expectedStart);
    }

    @Test
    void splitStripsAndOmitsEmptyParts() {
        assertThat(evaluate("split(' a ,, b c')").flatten())
                .isEqualTo(
                        List.of(
                                PropertyValue.of(Bytes.of("a")),
                                PropertyValue.of(Bytes.of("b c"))));
    }

    @Test
    void limitsNestingButNotChains() {
        int depth = ExpressionParser.MAX_DEPTH;
        assertThat(evaluate("(".repeat(depth) + "1" + ")".repeat(depth)).toNumber()).isEqualTo(1);
        assertThat(evaluate("1+".repeat(50_000) + "1").toNumber()).isEqualTo(50_001);
        for (String prefix : List.of("(", "!", "2^", "abs(")) {
            assertThat(
                            catchThrowableOfType(
                                            CommandException.class,
                                            () -> evaluate(prefix.repeat(10_000) + "1"))
                                    .reply())
                    .isEqualTo("SEARCH_LIMIT_OVER Expression is nested deeper than 128 levels");
        }
    }

    @Test
    void indexFilterTreatsMissingPropertyAndErrorAsFalse() {
        assertThat(matches("@missing != 1")).isFalse();
        assertThat(matches("@name + 1")).isFalse();
        assertThat(matches("@missing == 1 || @price > 10")).isTrue();
        assertThat(matches("!(@missing == 1)")).isTrue();
    }

    private static boolean matches(String text) {
        return Expression.parse(Bytes.of(text)).matches(name -> PROPERTIES.get(name.toString()));
    }

    private static PropertyValue evaluate(String text) {
        Expression expression = Expression.parse(Bytes.of(text));
        return expression.evaluate(
                index -> PROPERTIES.get(expression.getPropertyNames().get(index).toString()));
    }
}
