package dev.aerie.redis.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.TestServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Files, payloads and each replica's snapshot have the lowest RDB version that holds the data. */
class LowestVersionTest extends ReplicatedTest {
    private static final String VALKEY_OPTIONS = "version 9.2.2";

    @ParameterizedTest
    @EnumSource
    void versionRisesOnlyWhileTheFeatureIsUsed(DataFeature feature) throws IOException {
        TestServer server = startIn(temporaryDirectory);
        Client writer = server.connect();
        feature.write(writer, "k");
        String expected = "REDIS00" + feature.getRdbVersion();
        assertThat(saveAndReadSignature(writer)).isEqualTo(expected);
        assertThat(readSyncSignature(server, "capa eof")).isEqualTo(expected);
        String payload = writer.call("DUMP k").bytes().toLatin1();
        // A payload holds only the value, and blessing belongs to the key.
        assertThat((int) payload.charAt(payload.length() - 10))
                .isEqualTo(feature == DataFeature.BLESSED_KEY ? 11 : feature.getRdbVersion());

        List<String> replies = feature.read(writer, "k");
        assertThat(replies).noneMatch(reply -> reply.contains("ERR"));
        assertThat(feature.read(writer.run("DEBUG RELOAD"), "k")).isEqualTo(replies);
        assertThat(saveAndReadSignature(writer.run("DEL k k:long", "SET k v")))
                .isEqualTo("REDIS0011");
    }

    @Test
    void valkeysFlavourYieldsToDataThatOnlyRedisHas() throws IOException {
        DataFeature.HASH_FIELD_TTL.write(client.run("CONFIG SET rdb-flavour valkey"), "hash");
        assertThat(readSyncSignature(primary, VALKEY_OPTIONS)).isEqualTo("VALKEY080");
        assertThat(readSyncSignature(primary, "capa eof")).isEqualTo("REDIS0012");

        DataFeature.ARRAY.write(client, "array");
        assertThat(readSyncSignature(primary, VALKEY_OPTIONS)).isEqualTo("REDIS0014");
        String digest = client.call("DEBUG DIGEST").text();
        client.run("DEBUG RELOAD").send("DEBUG DIGEST").expect(digest);
    }

    private String saveAndReadSignature(Client writer) throws IOException {
        writer.run("SAVE");
        return Files.readString(temporaryDirectory.resolve("dump.rdb"), ISO_8859_1).substring(0, 9);
    }

    private static String readSyncSignature(TestServer server, String options) throws IOException {
        try (var socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            socket.setSoTimeout(30_000);
            var input =
                    new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
            socket.getOutputStream().write(("REPLCONF " + options + "\r\n").getBytes(ISO_8859_1));
            assertThat(input.readLine()).isEqualTo("+OK");
            socket.getOutputStream().write("SYNC\r\n".getBytes(ISO_8859_1));
            assertThat(input.lines().filter(line -> !line.isEmpty()).findFirst())
                    .get()
                    .asString()
                    .startsWith("$");
            var signature = new StringBuilder();
            while (signature.length() < 9) {
                signature.append((char) input.read());
            }
            return signature.toString();
        }
    }
}
