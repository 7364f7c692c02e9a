package dev.aerie.redis.server.stats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** INFO's {@code cluster_incompatible_ops}. The keys a and b are in different slots. */
class ClusterCompatibilityTest extends ServerTest {
    @Override
    protected String[] getSettings() {
        return new String[] {"cluster-compatibility-sample-ratio 100"};
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
                    0 | SELECT 0; MSET {a}1 v {a}2 v; COPY {a}1 {a}3; MULTI; EXEC
                    1 | SELECT 1
                    1 | SWAPDB 0 1
                    1 | MOVE a 1
                    1 | COPY a a DB 1
                    1 | MGET a b
                    1 | MULTI; GET a; GET b; EXEC
                    0 | SORT a BY {a}w* GET {a}o* GET #
                    2 | SORT a BY w* GET o*
                    """)
    void countsCommandsThatAClusterRejects(String expectedCount, String commands) {
        client.run(commands.split("; ", -1));
        assertThat(server.getInfoField("cluster_incompatible_ops")).isEqualTo(expectedCount);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
                    """
                    1 | flags=no-cluster            | return 1                                            | 0
                    0 | flags=                      | redis.call('get','a') redis.call('get','{a}2')      | 1 a
                    1 | flags=                      | redis.call('get','b') redis.call('get','b')         | 1 a
                    1 | flags=                      | redis.call('mget','a','b')                          | 2 a b
                    0 | flags=allow-cross-slot-keys | redis.call('get','b')                               | 1 a
                    1 | flags=allow-cross-slot-keys | redis.call('mget','a','b')                          | 0
                    """)
    void countsAScriptAtMostOnce(String expectedCount, String flags, String body, String keys) {
        assertThat(client.call("EVAL \"#!lua %s\\n%s\" %s".formatted(flags, body, keys)).isError())
                .isFalse();
        assertThat(server.getInfoField("cluster_incompatible_ops")).isEqualTo(expectedCount);
    }

    @Test
    void aRatioOfZeroStopsTheSamplingAndHidesTheField() {
        client.run("CONFIG SET cluster-compatibility-sample-ratio 0", "MGET a b");
        assertThat(client.call("INFO").text()).doesNotContain("cluster_incompatible_ops");
        client.run("CONFIG SET cluster-compatibility-sample-ratio 1");
        assertThat(server.getInfoField("cluster_incompatible_ops")).isEqualTo("0");
    }
}
