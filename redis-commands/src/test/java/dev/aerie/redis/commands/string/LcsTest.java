package dev.aerie.redis.commands.string;

import static dev.aerie.redis.testkit.Client.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class LcsTest extends ServerTest {
    @Test
    void returnsTheSubsequenceItsLengthOrItsIndexes() {
        client.run("MSET a eagle-nest b beagles-rest");
        client.send("LCS a b").expect("eagle-est");
        client.send("LCS a b LEN").expect(9);
        client.send("LCS a missing").expect("");
        client.resp3()
                .send("LCS a b IDX MINMATCHLEN 3 WITHMATCHLEN")
                .expectMap(
                        "matches",
                        list(list(list(7, 9), list(9, 11), 3), list(list(0, 4), list(1, 5), 5)),
                        "len",
                        9);
    }

    @Test
    void matchesTheReferenceAlgorithmAcrossWordBoundaries() {
        var random = new SplittableRandom(1);
        for (int round = 0; round < 100; round++) {
            String first = generateLetters(random);
            String second = generateLetters(random);
            client.send("MSET a", first, "b", second).expectOk();
            int length = computeReferenceLength(first, second);
            client.send("LCS a b LEN").expect(length);
            String common = client.call("LCS a b").text();
            assertThat(
                            List.of(
                                    common.length(),
                                    computeReferenceLength(common, first),
                                    computeReferenceLength(common, second)))
                    .containsOnly(length);
        }
    }

    @Test
    void invalidInputIsRejected() {
        client.run("SETRANGE big 12000 x", "RPUSH list element");
        client.send("LCS big big").expectErrorStarting("ERR Insufficient memory, transient");
        client.send("LCS big list")
                .expectError("ERR The specified keys must contain string values");
        client.send("LCS a b LEN IDX").expectErrorStarting("ERR If you want both");
        client.send("LCS a b MINMATCHLEN").expectSyntaxError();
    }

    private static String generateLetters(RandomGenerator random) {
        return random.ints(random.nextInt(200), 'a', 'e')
                .mapToObj(Character::toString)
                .collect(Collectors.joining());
    }

    private static int computeReferenceLength(String first, String second) {
        var table = new int[first.length() + 1][second.length() + 1];
        for (int i = 0; i < first.length(); i++) {
            for (int j = 0; j < second.length(); j++) {
                table[i + 1][j + 1] =
                        first.charAt(i) == second.charAt(j)
                                ? table[i][j] + 1
                                : Math.max(table[i][j + 1], table[i + 1][j]);
            }
        }
        return table[first.length()][second.length()];
    }
}
