package dev.aerie.redis.server.modules;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.testkit.CounterModule;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OffHeapTypeTest extends ModuleTest {
    private static final int BLOB_COUNT = 12;
    private static final int BLOB_BYTES = 70_000;

    @TempDir Path directory;

    @Test
    void valueIsCopiedDumpedDigestedAndCounted() {
        start(new BlobModule(false), "enable-debug-command yes");
        addBlobs();
        client.run("COPY k copy")
                .send("RESTORE restored 0", client.call("DUMP k").bytes())
                .expectOk();
        client.send("TYPE restored").expect("test-blob").send("GET k").expectWrongType();
        assertThat(client.call("DEBUG DIGEST-VALUE k copy restored").texts())
                .hasSize(3)
                .containsOnly(digest("k"));
        client.run("BLOB.ZERO k 1");
        assertThat(digest("k")).isNotEqualTo(digest("copy"));
        assertThat(client.call("MEMORY USAGE k").asLong())
                .isCloseTo((long) BLOB_COUNT * BLOB_BYTES, withinPercentage(7));
    }

    @Test
    void pendingReplyKeepsTheBytesThatALaterCommandOverwrites() {
        start(new BlobModule(false));
        addBlobs();
        client.run("MULTI", "BLOB.GET k 2", "BLOB.ZERO k 2", "BLOB.GET k 2", "DEL k");
        client.send("EXEC").expectArray(createBlob(2), "OK", "0".repeat(BLOB_BYTES), 1);
    }

    @ParameterizedTest
    @CsvSource({"yes, true", "no, true", "no, false"})
    void survivesARewriteAndASave(String preamble, boolean hasRewriter) throws IOException {
        String[] settings = {
            "dir " + directory,
            "appendonly yes",
            "aof-use-rdb-preamble " + preamble,
            "enable-debug-command yes"
        };
        start(new BlobModule(hasRewriter), settings);
        addBlobs();
        client.run("PEXPIRE k 900000", "BGREWRITEAOF", "BLOB.ADD k last");

        server.awaitInfo("aof_rewrite_in_progress", 0);
        String expectedDigest = digest("k");
        try (var files = Files.walk(directory)) {
            Path base =
                    files.filter(file -> file.toString().contains(".base."))
                            .findFirst()
                            .orElseThrow();
            assertThat(Files.readString(base, ISO_8859_1).contains("BLOB.ADD"))
                    .isEqualTo(preamble.equals("no") && hasRewriter);
        }

        start(new BlobModule(hasRewriter), settings);

        assertThat(digest("k")).isEqualTo(expectedDigest);
        client.run("DEBUG RELOAD").send("PTTL k").expect(900_000);
        assertThat(digest("k")).isEqualTo(expectedDigest);
    }

    @Test
    void retainedOrForeignUseThrowsAndAFlushEmptiesAnOpenHandle() {
        var uses = new CopyOnWriteArrayList<Runnable>();
        var module = new BlobModule(false);
        start(registrar -> {
            module.install(registrar);
            registrar.add(
                    CounterModule.createKeyCommand(
                            "try",
                            (call, db, reply) -> {
                                BlockValue value = db.forWrite(call.arg(1), module.type);
                                ByteSource slice = value.slice(1, 0, 1);
                                MemorySegment segment = value.asSegment(1);
                                uses.addAll(
                                        List.of(
                                                () -> value.putByte(1, 0, (byte) 1),
                                                () -> Bytes.copyOf(slice),
                                                () -> segment.get(ValueLayout.JAVA_BYTE, 0)));
                                assertThat(CompletableFuture.runAsync(uses.getFirst()))
                                        .failsWithin(Duration.ofMinutes(1));
                                registrar.host().invoke("FLUSHDB");
                                assertThatThrownBy(uses.getFirst()::run)
                                        .isInstanceOf(IndexOutOfBoundsException.class);
                                reply.ok();
                            },
                            Flag.WRITE),
                    CounterModule.createKeyCommand(
                            "reuse",
                            (call, db, reply) -> {
                                db.forWrite(call.arg(1), module.type).create(8);
                                uses.get(call.asInt(2)).run();
                                reply.ok();
                            },
                            Flag.WRITE));
        });
        client.run("BLOB.ADD k x").send("TRY k").expectOk();
        client.send("REUSE k 0")
                .expectErrorStarting("ERR internal error")
                .send("REUSE k 1")
                .expectErrorStarting("ERR internal error");
    }

    private void addBlobs() {
        for (int i = 1; i <= BLOB_COUNT; i++) {
            client.send("BLOB.ADD k", createBlob(i)).expect(i);
        }
    }

    private static String createBlob(int index) {
        return Character.toString('a' + index).repeat(BLOB_BYTES);
    }

    private String digest(String key) {
        return client.call("DEBUG DIGEST-VALUE " + key).texts().getFirst();
    }
}
