package dev.aerie.modules.probabilistic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArgumentTest extends ServerTest {
    private static final String REJECTED_COMMANDS =
            """
            BF.RESERVE new 1 10                    -> ERR error rate must be in the range (0.000000, 1.000000)
            BF.RESERVE new 0.1 1073741825          -> ERR capacity must be in the range [1, 1073741824]
            BF.RESERVE new 1e-300 1073741824       -> ERR Insufficient memory to create filter
            BF.RESERVE new 0.1 9 NONSCALING EXPANSION 2 -> Nonscaling filters cannot expand
            BF.RESERVE new 0.1 9 NOSCALING         -> Unknown argument received
            BF.RESERVE bf 0.1 9                    -> ERR item exists
            BF.INSERT new NOCREATE ITEMS a         -> ERR not found
            BF.INSERT bf ERROR 0 ITEMS b           -> Bad error rate
            BF.INSERT bf CAPACITY 5 ITEMS          -> ERR wrong number of arguments for 'bf.insert' command
            BF.LOADCHUNK new 1 short               -> ERR received bad data
            CF.RESERVE new 5 BUCKETSIZE 3          -> Capacity must be in the range [2 * BUCKETSIZE, 1073741824]
            CF.RESERVE new 9 MAXITERATIONS 0       -> MAXITERATIONS: value must be in the range [1, 65535]
            CF.INSERT cf CAPACITY x ITEMS b        -> Bad capacity
            CF.LOADCHUNK new 1 short               -> Invalid header
            CF.LOADCHUNK cf 1026 ab                -> Couldn't load chunk!
            CF.DEL bf a                            -> Not found
            CMS.INITBYDIM new 1000000000 1000      -> CMS: Insufficient memory to create the key
            CMS.INITBYDIM new 1 65537              -> CMS: depth must be at most 65536
            CMS.INITBYDIM new 1 1 CELL_SIZE 3      -> CMS: CELL_SIZE must be 1, 2, 4 or 8
            CMS.INITBYPROB new 0.1 1e-300          -> CMS: invalid init arguments
            CMS.INCRBY cms a 1 b x                 -> CMS: Cannot parse number
            CMS.MERGE cms 2 cms new                -> CMS: key does not exist
            CMS.MERGE cms 1 cms WEIGHTS 2 3        -> CMS: wrong number of keys/weights
            TOPK.RESERVE new 10000001              -> TopK: k must be at most 10000000
            TOPK.RESERVE new 1 1 1025 0.9          -> TopK: depth must be at most 1024
            TOPK.RESERVE new 1 4294967295 9 0.9    -> ERR Insufficient memory to create topk data structure
            TOPK.ADD new a                         -> TopK: key does not exist
            TDIGEST.CREATE new COMPRESSION 100001  -> ERR T-Digest: allocation failed
            TDIGEST.ADD td 1 inf                   -> ERR T-Digest: val parameter needs to be a finite number
            TDIGEST.QUANTILE td 0.5 2              -> ERR T-Digest: quantile should be in [0,1]
            TDIGEST.MERGE td 2 td new              -> ERR T-Digest: key does not exist
            TDIGEST.MERGE new 1 td OVERRIDE junk   -> ERR T-Digest: wrong keyword
            """;

    @Override
    protected String[] getSettings() {
        return new String[] {"enable-debug-command yes"};
    }

    @Test
    void rejectedCommandChangesNothing() {
        client.run(
                "BF.ADD bf a",
                "CF.ADD cf a",
                "CMS.INITBYDIM cms 10 2",
                "TDIGEST.CREATE td",
                "TDIGEST.ADD td 1");
        String digest = client.call("DEBUG DIGEST").text();
        REJECTED_COMMANDS
                .lines()
                .map(line -> line.split(" +-> ", 2))
                .forEach(parts -> client.send(parts[0]).expectError(parts[1]));
        client.send("DEBUG DIGEST").expect(digest);
    }

    @Test
    void settingsGiveTheDefaults() {
        client.run(
                "CONFIG SET bf-error-rate 0.9 bf-initial-size 7 bf-expansion-factor 0 cf-bucket-size 4 cf-initial-size 64",
                "BF.ADD bf a",
                "CF.ADD cf a");
        assertThat(client.call("BF.DEBUG bf").item(1).text())
                .endsWith("capacity:7 size:1 ratio:0.25");
        assertThat(client.call("CF.DEBUG cf").text()).startsWith("bktsize:4 buckets:16 ");
        assertThat(client.call("CONFIG SET cf-bucket-size 33").text())
                .endsWith("Value for `cf-initial-size` must be in the range [66, 1073741824]");
    }

    @Test
    void loadmoduleLineOfRedisBloomSetsTheDefaults() {
        try (var configured =
                TestServer.start(
                        clock,
                        "loadmodule /opt/redis/redisbloom.so ERROR_RATE 0.02 INITIAL_SIZE 400",
                        "bf-initial-size 500")) {
            configured
                    .connect()
                    .send("CONFIG GET bf-error-rate")
                    .expectMap("bf-error-rate", "0.02")
                    .send("CONFIG GET bf-initial-size")
                    .expectMap("bf-initial-size", "500");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TestServer.start(clock, "loadmodule redisbloom.so SIZE 1"))
                .withMessageContaining("SIZE");
    }

    @Test
    void declaredKeysAreRoutedAndTracked() {
        try (var node = TestServer.start(clock, "cluster-enabled yes")) {
            Client owner = node.connect().run("CLUSTER ADDSLOTSRANGE 0 16383");
            owner.send("CMS.MERGE {a}1 2 {a}2 {b}3").expectErrorStarting("CROSSSLOT");
            owner.send("TDIGEST.MERGE {a}1 1 {b}2").expectErrorStarting("CROSSSLOT");
        }
        Client reader = server.connect().resp3().run("CLIENT TRACKING ON", "BF.EXISTS k a");
        client.run("BF.ADD k a");
        reader.expectPush("invalidate", List.of("k"));
    }

    @Test
    void eachTypeHasItsAclCategory() {
        client.run(
                "ACL SETUSER app on nopass ~* +@bloom +@tdigest",
                "AUTH app x",
                "BF.ADD bf a",
                "TDIGEST.CREATE td");
        for (String command : List.of("CF.ADD k a", "CMS.INFO k", "TOPK.INFO k")) {
            client.send(command).expectErrorStarting("NOPERM");
        }
    }
}
