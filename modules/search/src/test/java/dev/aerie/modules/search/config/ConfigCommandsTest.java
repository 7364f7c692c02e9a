package dev.aerie.modules.search.config;

import static dev.aerie.redis.testkit.Client.list;

import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import org.junit.jupiter.api.Test;

class ConfigCommandsTest extends ServerTest {
    @Test
    void legacyNamesAndSettingsShareValues() {
        client.send("FT.CONFIG SET timeout 20").expectOk();
        client.send("CONFIG GET search-timeout").expectArray("search-timeout", "20");
        client.run("CONFIG SET search-default-dialect 2");
        client.send("FT.CONFIG GET DEFAULT_DIALECT").expect(list(list("DEFAULT_DIALECT", "2")));
        client.run("FT.CONFIG SET NOGC true")
                .resp3()
                .send("FT.CONFIG GET NOG*")
                .expectMap("NOGC", "true");
    }

    @Test
    void helpDescribesSetting() {
        client.send("FT.CONFIG HELP MINPREFIX")
                .expect(
                        list(
                                list(
                                        "MINPREFIX",
                                        "Description",
                                        "The minimum length of a prefix in a query.",
                                        "Value",
                                        "2")));
    }

    @Test
    void rejectsUnknownImmutableAndInvalid() {
        client.send("FT.CONFIG SET EXTLOAD x")
                .expectError("SEARCH_OPTION_INVALID Invalid option EXTLOAD");
        client.send("FT.CONFIG SET MULTI_TEXT_SLOP 1")
                .expectError("SEARCH_OPTION_BAD Not modifiable at runtime");
        client.send("FT.CONFIG SET DEFAULT_DIALECT 9").expectErrorStarting("SEARCH_PARSE_ARGS");
    }

    @Test
    void moduleArgumentsUseLegacyNames() {
        try (var configured =
                TestServer.start(clock, "loadmodule /usr/lib/redisearch.so NOGC MINPREFIX 1")) {
            configured
                    .connect()
                    .send("CONFIG GET search-min-prefix")
                    .expectArray("search-min-prefix", "1");
        }
    }
}
