package dev.aerie.modules.search.commands;

import static org.assertj.core.api.Assertions.assertThat;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QuerySyntaxTest extends SearchTestBase {
    @BeforeEach
    void createIndex() {
        client.run(
                "FT.CREATE idx SCHEMA title TEXT body TEXT INDEXEMPTY name TEXT NOSTEM PHONETIC dm:en tag TAG INDEXEMPTY INDEXMISSING"
                        + " code TAG CASESENSITIVE SEPARATOR ; n NUMERIC at GEO area GEOSHAPE FLAT",
                "HSET a title 'Red running shoes' body 'the quick brown fox' tag 'Sale, new york' n 1 at 2.35,48.85 name John",
                "HSET b title 'Blue shoe' body 'brown and quick' tag a-b code Ab;c n 2.5 at -0.12,51.5 name Jon",
                "HSET c title 'ÉCOLE runs' body '' tag '' n -3 at 179.99,0 area 'POLYGON((1 1,1 2,2 2,2 1,1 1))'",
                "HSET d title 'red fox' area 'POINT(9 9)'");
        client.send("HSET d body", "first\nsecond e\\-mail").expect(1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '¦',
            quoteCharacter = '`',
            textBlock =
                    """
                    *                           ¦ a b c d
                    RED                         ¦ a d
                    run                         ¦ a c
                    shoes                       ¦ a b
                    école                       ¦ c
                    second                      ¦ d
                    e\\-mail                    ¦ d
                    the                         ¦
                    red the fox                 ¦ a d
                    @title:fox                  ¦ d
                    @title|body:fox             ¦ a d
                    @title:(red shoes)          ¦ a
                    red shoes | blue            ¦ a b
                    -red                        ¦ b c
                    -red quick                  ¦ b
                    red ~quick                  ¦ a d
                    "quick brown"               ¦ a
                    'brown quick'               ¦ b
                    "shoes quick"               ¦
                    "run"                       ¦
                    (quick fox)=>{$slop:1}      ¦ a
                    (quick fox)=>{$slop:0}      ¦
                    (brown quick)=>{$inorder:true} ¦ b
                    sho*                        ¦ a b
                    s*                          ¦
                    *own                        ¦ a b
                    *unn*                       ¦ a
                    w'?cole'                    ¦ c
                    w'r*s'                      ¦ c
                    %fix%                       ¦ a d
                    %%ecale%%                   ¦ c
                    %ecale%                     ¦
                    @name:jon                   ¦ a b
                    @name:jon=>{$phonetic:false} ¦ b
                    @body:""                    ¦ c
                    @tag:{SALE}                 ¦ a
                    @tag:{new york | a\\-b}     ¦ a b
                    @tag:{"a-b"}                ¦ b
                    @tag:{ne*}                  ¦ a
                    @tag:{""}                   ¦ c
                    ismissing(@tag)             ¦ d
                    @code:{ab}                  ¦
                    @code:{Ab}                  ¦ b
                    @n:[1 2.5]                  ¦ a b
                    @n:[(1 +inf]                ¦ b
                    @n:[-inf (1]                ¦ c
                    @n:[2.5]                    ¦ b
                    @n:[2 1]                    ¦
                    @n>=1 @n<2                  ¦ a
                    @n!=1                       ¦ b c d
                    @n==-3                      ¦ c
                    @at:[2 49 50 km]            ¦ a
                    @at:[2 49 400 km]           ¦ a b
                    @at:[-179.99 0 3 km]        ¦ c
                    """)
    void dialectTwo(String query, @Nullable String keys) {
        assertMatches(query, keys);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '¦',
            quoteCharacter = '`',
            textBlock =
                    """
                    -red fox                    ¦ b c
                    @title:red fox              ¦ d
                    @title:blue|fox             ¦ b d
                    "quick" red|blue            ¦ a b
                    -@n:[1 1] @tag:{sale}       ¦ b c d
                    -red -blue                  ¦ c
                    @title:'fox'                ¦ d
                    @unknown:{x}                ¦
                    """)
    void dialectOneHasOtherPrecedences(String query, @Nullable String keys) {
        assertThat(searchInDialect(1, query)).containsExactlyInAnyOrder(splitKeys(keys));
    }

    @Test
    void parametersAreValues() {
        assertMatches("$p", "a d", "PARAMS", 2, "p", "Red");
        assertMatches("$p", "", "PARAMS", 2, "p", "red|blue");
        assertMatches("$p", "", "PARAMS", 2, "p", "re*");
        assertMatches("$p*", "a d", "PARAMS", 2, "p", "re");
        assertMatches("@tag:{$p}", "b", "PARAMS", 2, "p", "a-b");
        assertMatches("@tag:{$p}", "", "PARAMS", 2, "p", "sale} | @tag:{a-b");
        assertMatches("@n:[-$p ($p]", "a b c", "PARAMS", 2, "p", 3);
        client.send("FT.SEARCH idx '@n:[$p 5]' DIALECT 2 PARAMS 2 p '1] | [2'")
                .expectErrorStarting("SEARCH_NUMERIC_VALUE_INVALID");
        client.send("FT.SEARCH idx $q DIALECT 2")
                .expectError("SEARCH_PARAM_NOT_FOUND Parameter not found `q`");
    }

    @Test
    void shapesAreRelatedToAParameter() {
        String square = "POLYGON((0 0,0 5,5 5,5 0,0 0))";
        assertMatches("@area:[WITHIN $p]", "c", "PARAMS", 2, "p", square);
        assertMatches("@area:[DISJOINT $p]", "d", "PARAMS", 2, "p", square);
        assertMatches("@area:[CONTAINS $p]", "c", "PARAMS", 2, "p", "POINT(1.9 1.5)");
        assertMatches("@area:[INTERSECTS $p]", "d", "PARAMS", 2, "p", "POINT(9 9)");
    }

    @Test
    void optionsRestrictTheQuery() {
        assertMatches("run", "", "VERBATIM");
        assertMatches("the fox", "", "NOSTOPWORDS");
        assertMatches("fox", "a", "INFIELDS", 1, "body");
        assertMatches("fox", "d", "INKEYS", 3, "d", "b", "x");
        assertMatches("quick brown", "a", "SLOP", 0, "INORDER");
        assertMatches("*", "b", "FILTER", "n", "(1", "inf");
        assertMatches("brown", "a", "GEOFILTER", "at", 2, 49, 50, "km");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '¦',
            quoteCharacter = '\'',
            textBlock =
                    """
                    (red            ¦ SEARCH_SYNTAX Syntax error at offset 1 near red
                    @tag:{a-b}      ¦ SEARCH_SYNTAX Syntax error at offset 7 near a
                    red *           ¦ SEARCH_SYNTAX Syntax error at offset 4 near red
                    @nope:x         ¦ SEARCH_SYNTAX Unknown field at offset 0 near nope
                    @n:{1}          ¦ SEARCH_SYNTAX Expected a TAG field at offset 0 near n
                    @title:""       ¦ SEARCH_SYNTAX Use `INDEXEMPTY`
                    ismissing(@n)   ¦ SEARCH_SYNTAX 'ismissing' requires
                    red=>{$nope:1}  ¦ SEARCH_OPTION_INVALID Invalid attribute nope
                    @at:[0 0 1 au]  ¦ SEARCH_SYNTAX Invalid GeoFilter unit
                    """)
    void invalidQueriesAreRejected(String query, String error) {
        client.send("FT.SEARCH idx", query, "DIALECT", 2).expectErrorStarting(error);
    }

    @Test
    void limitsAreEnforced() {
        assertMatches("(".repeat(100) + "red" + ")".repeat(100), "a d");
        client.send("FT.SEARCH idx", "(".repeat(100_000))
                .expectErrorStarting("SEARCH_SYNTAX Parser stack overflow");
        client.send("FT.SEARCH idx", "-".repeat(100_000))
                .expectErrorStarting("SEARCH_SYNTAX Parser stack overflow");
        client.send("FT.SEARCH idx", "x|".repeat(70_000) + "x")
                .expectErrorStarting("SEARCH_LIMIT_OVER");
        client.send(
                        "FT.SEARCH idx",
                        "$p ".repeat(100),
                        "DIALECT",
                        2,
                        "PARAMS",
                        2,
                        "p",
                        "x".repeat(1 << 20))
                .expectErrorStarting("SEARCH_LIMIT_OVER Query is longer");
        client.send("FT.SEARCH idx * LIMIT 0 1000001")
                .expectError("SEARCH_LIMIT_OVER LIMIT exceeds maximum of 1000000");
        client.run("CONFIG SET search-max-prefix-expansions 1");
        client.send("FT.SEARCH idx sho*")
                .expectErrorStarting("SEARCH_LIMIT_OVER A pattern matches more than 1 terms");
        client.run("CONFIG SET search-on-timeout return");
        assertMatches("sho*", "b");
    }

    @Test
    void oneDocumentCannotTakeUnboundedTime() {
        client.send("HSET long body", "filler ".repeat(100_000) + "red fox").expect(1);
        assertMatches("\"filler red fox\"", "long");
        client.send("FT.SEARCH idx", "\"red fox\" ".repeat(20_000))
                .expectErrorStarting("SEARCH_LIMIT_OVER Query has too many phrase terms");
    }

    @Test
    void explainShowsThePlan() {
        client.send("FT.EXPLAIN idx '@title:shoes -@n:[(1 inf] | @tag:{x|y*}' DIALECT 2")
                .expect(
                        """
                        UNION {
                          INTERSECT {
                            @title:UNION {
                              @title:shoes
                              @title:+shoe(expanded)
                              @title:shoe(expanded)
                            }
                            NOT{
                              NUMERIC {1.000000 < @n <= inf}
                            }
                          }
                          TAG:@tag {
                            x
                            PREFIX{y*}
                          }
                        }
                        """);
        client.send("FT.EXPLAINCLI idx *").expectArray("<WILDCARD>", "");
    }
}
