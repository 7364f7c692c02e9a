package dev.aerie.redis.server.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Setting.Trait;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.server.AerieServer;
import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.ServerTest;
import dev.aerie.redis.testkit.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigCommandsTest extends ServerTest {
    @TempDir Path directory;

    @Test
    void getsEachMatchOnce() {
        client.send("CONFIG GET DATABASES nothing").expectMap("DATABASES", "16");
        client.send("CONFIG GET syslog-i* SYSLOG-I?ENT").expectMap("syslog-ident", "redis");
        client.send("CONFIG GET *-lazy-flush")
                .expectMap("replica-lazy-flush", "no", "slave-lazy-flush", "no");
        client.resp3().send("CONFIG GET nothing*").expectRaw("%0\r\n");
    }

    @Test
    void takesTheNamesThatValkeyRewritesCredentialsTo() {
        try (var other = TestServer.start(clock, "primaryuser copier", "primaryauth secret")) {
            other.connect()
                    .send("CONFIG GET masteruser masterauth")
                    .expectMap("masteruser", "copier", "masterauth", "secret");
        }
    }

    @Test
    void setsSeveralOrNone() {
        client.send("CONFIG SET hz 50 loglevel NOTHING").expectOk();
        client.send("CONFIG SET hz 60 activedefrag perhaps")
                .expectError(failed("activedefrag", "argument must be 'yes' or 'no'"));
        client.send("CONFIG GET hz loglevel").expectMap("hz", "50", "loglevel", "nothing");
    }

    @Test
    void rejectsWithRedisErrorMessages() {
        client.send("CONFIG SET hz 5 hz").expectSyntaxError();
        client.send("CONFIG SET what 5")
                .expectError("ERR Unknown option or number of arguments for CONFIG SET - 'what'");
        client.send("CONFIG SET hz 5 HZ 6").expectError(failed("HZ", "duplicate parameter"));
        client.send("CONFIG SET databases 5")
                .expectError(failed("databases", "can't set immutable config"));
        client.send("CONFIG SET dir /").expectError(failed("dir", "can't set protected config"));
        client.send("CONFIG SET locale-collate", new byte[] {-1})
                .expectError(failed("locale-collate", "argument must be text in UTF-8"));
        client.send("CONFIG REWRITE")
                .expectError("ERR The server is running without a config file");
    }

    @Test
    void anObserverThatRejectsRollsTheOthersBack() {
        List<Integer> seen = new CopyOnWriteArrayList<>();
        CommandModule module =
                registrar -> {
                    Setting.ofInt("first", 1, 0, 9)
                            .declareIn(registrar.settings())
                            .onChange(seen::add);
                    Setting.ofInt("second", 1, 0, 9)
                            .with(Trait.HIDDEN)
                            .declareIn(registrar.settings())
                            .onChange(value -> {
                                if (value == 2) {
                                    throw new SettingException("not two");
                                }
                            });
                };
        try (var other = TestServer.start(clock, List.of(module))) {
            Client admin = other.connect();
            admin.send("CONFIG SET first 2 second 2").expectError(failed("second", "not two"));
            admin.send("CONFIG GET first second").expectMap("first", "1", "second", "1");
            admin.send("CONFIG GET secon*").expectMap();
            assertThat(seen).containsExactly(2, 1);
        }
    }

    @Test
    void aLocalClientMayChangeDirWhenAllowed() throws IOException {
        try (var other = TestServer.start(clock, "enable-protected-configs local")) {
            Client admin = other.connect();
            admin.send("CONFIG SET dir", directory.toString()).expectOk();
            admin.send("CONFIG SET dir missing")
                    .expectError(failed("dir", "No such file or directory"));
            admin.send("CONFIG GET dir").expectMap("dir", directory.toRealPath().toString());
        }
    }

    /** Walks the registry, so that every setting's parser must read what its formatter writes. */
    @ParameterizedTest
    @CsvSource({"CONFIG REWRITE, false", "DEBUG CONFIG-REWRITE-FORCE-ALL, true"})
    void everySettingSurvivesSetRewriteAndRestart(String rewrite, boolean writesDefaults)
            throws IOException {
        Path file =
                Files.writeString(
                        directory.resolve("redis.conf"),
                        "# mine\nhz 20\nenable-debug-command yes\n");
        var builder = AerieServer.builder().configFile(file).setting("loglevel", "warning");
        List<String> before;
        try (var first = builder.start();
                var admin = new Client(first.port())) {
            admin.run("CONFIG SET hz 30");
            before = getSettingsExceptPort(admin);
            for (int i = 0; i < before.size(); i += 2) {
                var reply = admin.call("CONFIG SET", before.get(i), before.get(i + 1));
                assertThat(reply.text())
                        .as(before.get(i))
                        .containsAnyOf("OK", "immutable", "protected");
            }
            admin.send(rewrite).expectOk();
        }
        assertThat(Files.readAllLines(file)).startsWith("# mine", "hz 30");
        assertThat(Files.readAllLines(file).contains("databases 16")).isEqualTo(writesDefaults);
        try (var second = builder.start();
                var admin = new Client(second.port())) {
            assertThat(getSettingsExceptPort(admin)).isEqualTo(before);
        }
    }

    @Test
    void resetsStatistics() {
        client.run("GET missing");
        assertThat(server.getInfoField("keyspace_misses")).isEqualTo("1");
        client.send("CONFIG RESETSTAT").expectOk();
        assertThat(server.getInfoField("keyspace_misses")).isEqualTo("0");
    }

    private static List<String> getSettingsExceptPort(Client admin) {
        return admin.call("CONFIG GET [^p]* p[^o]*").texts();
    }

    private static String failed(String name, String cause) {
        return "ERR CONFIG SET failed (possibly related to argument '" + name + "') - " + cause;
    }
}
