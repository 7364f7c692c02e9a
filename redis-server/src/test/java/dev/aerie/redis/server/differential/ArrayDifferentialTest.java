package dev.aerie.redis.server.differential;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.differential.DataCommandDifferentialTest;
import dev.aerie.redis.testkit.differential.RedisPeer;
import dev.aerie.redis.testkit.differential.ReplyMatcher;
import dev.aerie.redis.testkit.differential.Workload;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

class ArrayDifferentialTest extends DataCommandDifferentialTest {
    /** Assertions are tested separately, since Redis treats an optional one as required. */
    private static final List<String> REGEX_TOKENS =
            List.of(
                    """
                    a a b B v 1 . . * + ? | | ( ( ) ) [a ] - [a-c] [^a] [[:upper:]] [^[:lower:]1]
                    {2} {1,2} {,1} {1,} {1a } , \\d \\w \\W \\s \\x31 \\. (?i) (?: (?-i:
                    """
                            .split("\\s+"));

    @Override
    protected Workload workload() {
        assumeTrue(RedisPeer.isAtLeast("8.12"));
        return Workload.of(
                        """
                        8* ARSET $key $at $element... [$element... $element...]
                        4* ARMSET $key ($at $element)...
                        3* ARINSERT $key $element...
                        4* ARRING $key ({1..12}|8|8|0|$edge) $element...
                        2* ARSEEK $key $at
                        3* ARDEL $key $at...
                        2* ARDELRANGE $key ($at $at)...
                        DEL $key
                        COPY $key $key REPLACE
                        2* ARGET $key $at
                        2* ARMGET $key $at...
                        3* ARGETRANGE $key ({0..40} {0..40}|{4080..4110} {4080..4110}|0 $high)
                        3* ARSCAN $key $at $at [LIMIT ({1..5}|$int)]
                        3* (ARLEN|ARCOUNT|ARNEXT|TYPE) $key
                        3* ARLASTITEMS $key ({-1..30}|{1..30}|2000000) [REV]
                        2* ARINFO $key [FULL] => info
                        8* AROP $key $at $at (SUM|MIN|MAX|AND|OR|XOR|USED|MATCH $element)
                        5* ARGREP $key $bound $bound ($predicate|$predicate|$option)...
                        8* ! ARSET text {0..40} $text ; ARGREP text - + RE ($regex|$regex|$anchored) [NOCASE]
                        """)
                .define(
                        "at",
                        "{0..12}|{0..12}|{0..40}|{0..40}|{4080..4110}|{0..20000}|($high|007|-0|-1)")
                .define("high", "9223372036854775807|9223372036854775808|1844674407370955161{2..6}")
                // Binary fractions, since Redis rounds others to a double or a long double.
                .define(
                        "element",
                        "$value|$text|{-99..99}.5|{0..9}.0|-{1..9}.250|(1e3|0x10|007|.5|1.|-)")
                // No negative number beyond 64 bits, which Redis wraps around to an index.
                .define("junk", "''|junk|0.25|' 1'|01|+1|nan|-1|18446744073709551616|'a\\r\\nb'")
                .define("bound", "-|+|$at")
                .define("predicate", "EXACT $element|MATCH ($text|v|1)|GLOB $pattern|RE $regex")
                .define("option", "AND|OR|NOCASE|WITHVALUES|LIMIT {0..3}")
                .define(
                        "text",
                        random ->
                                concatenate(
                                        random,
                                        List.of("a", "a", "b", "A", "B", "1", " ", "-", "]")))
                .define("regex", random -> concatenate(random, REGEX_TOKENS))
                .define(
                        "anchored",
                        random ->
                                Stream.of(
                                                "^ \\< \\b \\B .*",
                                                "a \\w+ [ab]{2} (a|-)",
                                                "$ \\> \\b \\B .*")
                                        .map(choices -> List.of(choices.split(" ")))
                                        .map(choices -> choices.get(random.nextInt(choices.size())))
                                        .collect(Collectors.joining()))
                .matcher("info", ReplyMatcher.comparing(ArrayDifferentialTest::selectLogicalFields))
                .alsoWith("array-slice-size 256", "array-sparse-kmax 0");
    }

    private static String concatenate(RandomGenerator random, List<String> tokens) {
        return random.ints(random.nextInt(1, 7), 0, tokens.size())
                .mapToObj(tokens::get)
                .collect(Collectors.joining());
    }

    /** The other fields of ARINFO describe each server's own memory layout. */
    private static Object selectLogicalFields(Frame info) {
        return Stream.of("count", "len", "next-insert-index", "slices", "slice-size")
                .map(info::field)
                .toList();
    }
}
