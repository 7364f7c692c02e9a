package dev.aerie.redis.commands.array;

import static dev.aerie.redis.testkit.Client.list;

import dev.aerie.redis.testkit.ServerTest;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArgrepTest extends ServerTest {
    @Test
    void predicatesCombineWithOptionsInAnyOrder() {
        client.run("ARSET k 0 Apple pineapple 42", "ARSET k 9000 apple");
        client.send("ARGREP k - + EXACT apple").expectArray(9000);
        client.send("ARGREP k + - NOCASE EXACT apple").expectArray(9000, 0);
        client.send("ARGREP k 0 + MATCH apple GLOB 4?").expectArray(1, 2, 9000);
        client.send("ARGREP k - + OR MATCH APP AND RE ^a NOCASE LIMIT 1 WITHVALUES")
                .expectArray(list(0, "Apple"));
        client.send("ARGREP missing - + MATCH a").expectArray();
        client.send("ARGREP k - + LIMIT 1").expectSyntaxError();
        client.send("ARGREP k - +" + " MATCH a".repeat(251))
                .expectError("ERR too many predicates, maximum is 250");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            textBlock =
                    """
                    ^(ab|c)+$       ; abcab   ; abca
                    ^a{2,3}b{,1}$   ; aaab    ; aaaa
                    [^[:digit:]x-z] ; 12a     ; 12y
                    []a-]           ; -       ; b
                    \\<b\\w*\\>-    ; a bc-   ; abc-
                    a\\b            ; a-b     ; ab
                    x(?i)a|b        ; xB      ; Xa
                    \\x41\\x{42}\\. ; AB.     ; ABC
                    \\Qa*\\E)       ; a*)     ; aa)
                    ^(a*)*$         ; aaaa    ; aaab
                    """)
    void regexHasPosixSyntaxWithEscapes(String pattern, String matching, String other) {
        client.send("ARSET k 0", other, matching).expect(2);
        client.send("ARGREP k - + RE", pattern).expectArray(1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            textBlock =
                    """
                    (a              ; Missing ')'
                    [a              ; Missing ']'
                    \\x{1           ; Missing '}'
                    a{2,1}          ; Invalid contents of {}
                    a{256}          ; Maximum repetition in {} larger than 255
                    a**             ; Invalid use of repetition operators
                    [b-a]           ; Invalid character range
                    [[:word:]]      ; Unknown character class name
                    [[.a.]]         ; Unknown collating element
                    a\\             ; Trailing backslash
                    \\1             ; Invalid back reference
                    (?x)            ; Invalid regexp
                    ((){255}){255}  ; Repetitions expand to more than 10000 nodes
                    """)
    void invalidRegexIsRejectedWithItsCause(String pattern, String cause) {
        client.send("ARGREP k - + RE", pattern)
                .expectError("ERR invalid regular expression: " + cause);
    }

    @Test
    void regexLimitsAreEnforced() {
        client.send("ARGREP k - + RE", "a".repeat(2049))
                .expectError("ERR regular expression is too long, maximum is 2048 bytes");
        client.send("ARGREP k - + RE", "(".repeat(2048))
                .expectError(
                        "ERR invalid regular expression: Groups are nested more than 250 deep");
        client.send("ARGREP k - + RE", "(a)\\1")
                .expectError("ERR regular expression backreferences are not supported");
        client.send("ARGREP k - + RE", "?".repeat(2048)).expectArray();
    }

    @Test
    void regexWithExponentiallyManyStatesStillMatches() {
        var text = new StringBuilder();
        new SplittableRandom(1).ints(20_000, 'a', 'c').forEach(text::appendCodePoint);
        client.send("ARSET k 0", text + "b".repeat(21), text + "a" + "b".repeat(20)).expect(2);
        client.send("ARGREP k - + RE", "(a|b)*a.{20}$").expectArray(1);
    }
}
