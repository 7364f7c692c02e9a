package dev.aerie.redis.core.command;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SyntaxParserTest {
    /** A question mark stands for optional, a plus for multiple, and a star for with the token. */
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            quoteCharacter = '`',
            textBlock =
                    """
                    key value n:integer; key string integer
                    (key value)...; block(key string)+
                    [NX|XX] [GET]; oneof(NX=pure-token XX=pure-token)? GET=pure-token?
                    [EX seconds:integer|KEEPTTL]; oneof(EX=integer KEEPTTL=pure-token)?
                    [LIMIT offset:integer count:integer]; LIMIT=block(integer integer)?
                    [GET pattern:pattern]...; GET=pattern?+*
                    [WEIGHTS weight:double...]; WEIGHTS=double?+
                    FIELDS count:integer field...; FIELDS=integer string+
                    [AGGREGATE (SUM|MIN)]; AGGREGATE=oneof(SUM=pure-token MIN=pure-token)?
                    '*'|id; oneof(*=pure-token string)
                    """)
    void buildsTheTree(String syntax, String tree) {
        assertThat(formatArguments(SyntaxParser.parse(syntax))).isEqualTo(tree);
    }

    @ParameterizedTest
    @ValueSource(strings = {"[key", "key)", "(a]", "a||b", "[]", "... a"})
    void rejectsMalformedText(String syntax) {
        assertThatIllegalArgumentException().isThrownBy(() -> SyntaxParser.parse(syntax));
    }

    private static String formatArguments(List<ArgumentSpec> arguments) {
        return arguments.stream().map(SyntaxParserTest::formatArguments).collect(joining(" "));
    }

    private static String formatArguments(ArgumentSpec argument) {
        return (argument.token().isEmpty() ? "" : argument.token() + "=")
                + argument.type()
                + (argument.children().isEmpty()
                        ? ""
                        : "(" + formatArguments(argument.children()) + ")")
                + (argument.optional() ? "?" : "")
                + (argument.multiple() ? "+" : "")
                + (argument.repeatsToken() ? "*" : "");
    }
}
