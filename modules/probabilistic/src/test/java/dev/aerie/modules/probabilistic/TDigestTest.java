package dev.aerie.modules.probabilistic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.ServerTest;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TDigestTest extends ServerTest {
    /** The expected values are RedisBloom 8.12's. */
    @Test
    void estimatesAreThoseOfRedis() {
        client.run("TDIGEST.CREATE k")
                .send(
                        "TDIGEST.ADD k",
                        IntStream.range(0, 20_000)
                                .mapToObj(index -> index * 7919 % 20_011)
                                .toArray())
                .expectOk();

        client.send("TDIGEST.INFO k")
                .expectMap(
                        "Compression",
                        100,
                        "Capacity",
                        610,
                        "Merged nodes",
                        57,
                        "Unmerged nodes",
                        498,
                        "Merged weight",
                        19_502,
                        "Unmerged weight",
                        498,
                        "Observations",
                        20_000,
                        "Total compressions",
                        35,
                        "Memory usage",
                        9_840);
        client.send("TDIGEST.QUANTILE k 0.001 0.5 0.99")
                .expectArray("17.72222222222222", "9996.27513732773", "1.9805990422322775e+4");
        client.send("TDIGEST.CDF k 100 12345.5")
                .expectArray("0.004827944928768872", "0.6190532744755495");
        client.send("TDIGEST.RANK k 5000 -1 1e9").expectArray(4_942, -1, 20_000);
        client.send("TDIGEST.REVRANK k 5000 -1 1e9").expectArray(15_058, 20_000, -1);
        client.send("TDIGEST.BYRANK k 777 20000").expectArray("800.6399164437374", "inf");
        client.send("TDIGEST.BYREVRANK k 777").expectArray("1.9218764641696594e+4");
        client.send("TDIGEST.TRIMMED_MEAN k 0.1 0.8").expect("9007.45732756516");
    }

    @Test
    void emptyDigestHasNoEstimates() {
        client.run("TDIGEST.CREATE k", "TDIGEST.ADD k 1 2", "TDIGEST.RESET k");
        client.send("TDIGEST.MIN k")
                .expect("nan")
                .send("TDIGEST.QUANTILE k 0.5")
                .expectArray("nan");
        client.send("TDIGEST.RANK k 1")
                .expectArray(-2)
                .send("TDIGEST.TRIMMED_MEAN k 0 1")
                .expect("nan");
    }

    @Test
    void mergeIncludesTheDestinationUnlessItOverrides() {
        client.run(
                "TDIGEST.CREATE a COMPRESSION 50",
                "TDIGEST.CREATE b COMPRESSION 200",
                "TDIGEST.ADD a 1 2",
                "TDIGEST.ADD b 9");
        client.send("TDIGEST.MERGE c 2 a b").expectOk().send("TDIGEST.MAX c").expect("9");
        assertThat(client.call("TDIGEST.INFO c").field("Compression").asLong()).isEqualTo(200);
        client.run("TDIGEST.MERGE c 1 c")
                .send("TDIGEST.BYRANK c 0 1 2 5")
                .expectArray("1", "1", "2", "9");
        client.run("TDIGEST.MERGE c 1 b OVERRIDE").send("TDIGEST.MIN c").expect("9");
    }

    @Test
    void queryThatCompressesIsNoWrite() {
        client.run("TDIGEST.CREATE k", "TDIGEST.ADD k 3 1 2", "WATCH k");
        server.connect()
                .send("EVAL_RO \"return redis.call('TDIGEST.QUANTILE', KEYS[1], 0.5)\" 1 k")
                .expectArray("2");
        client.run("MULTI", "TDIGEST.INFO k");
        assertThat(client.call("EXEC").item(0).field("Merged nodes").asLong()).isEqualTo(3);
    }

    @Test
    void digestWithExtremeValuesAndWeightsCanBeRestored() {
        client.run(
                "TDIGEST.CREATE k COMPRESSION 1",
                "TDIGEST.ADD k -1.7e308 -1.6e308 1.5e308 1.6e308 1.7e308");
        Frame reply;
        do {
            reply = client.call("TDIGEST.MERGE k 2 k k");
        } while (!reply.isError());

        assertThat(reply.text()).isEqualTo("ERR T-Digest: overflow detected");
        client.send("RESTORE copy 0", client.call("DUMP k").bytes()).expectOk();
        assertThat(Double.parseDouble(client.call("TDIGEST.CDF copy 0").item(0).text()))
                .isBetween(0.0, 1.0);
        assertThat(Double.parseDouble(client.call("TDIGEST.QUANTILE copy 0.5").item(0).text()))
                .isFinite();
    }
}
