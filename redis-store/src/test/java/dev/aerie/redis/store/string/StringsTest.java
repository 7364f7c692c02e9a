package dev.aerie.redis.store.string;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.TestStore;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StringsTest {
    private final SplittableRandom random = new SplittableRandom(5);
    @AutoClose private final TestStore test = new TestStore("proto-max-bulk-len", "1mb");

    @Test
    void twoHandlesMatchTheModelInEveryEncoding() {
        byte[] model = {};
        long expirationTime = Value.NO_DEADLINE;
        try (var first = test.write("k", Type.STRING);
                var second = test.write("k", Type.STRING)) {
            for (int step = 0; step < 3_000; step++) {
                var writer = random.nextBoolean() ? first : second;
                var content = new byte[anyLength()];
                random.nextBytes(content);
                int offset = random.nextBoolean() ? model.length : anyLength();
                switch (random.nextInt(6)) {
                    case 0 -> {
                        expirationTime = randomExpirationTime();
                        writer.set(Bytes.of(content), expirationTime);
                        model = content;
                    }
                    case 1 -> {
                        writer.set(Bytes.of(content));
                        model = content;
                    }
                    case 2 -> {
                        writer.write(offset, Bytes.of(content));
                        model =
                                Arrays.copyOf(
                                        model, Math.max(model.length, offset + content.length));
                        System.arraycopy(content, 0, model, offset, content.length);
                    }
                    case 3 -> {
                        writer.growTo(offset);
                        model = Arrays.copyOf(model, Math.max(model.length, offset));
                    }
                    case 4 -> {
                        expirationTime = writer.exists() ? randomExpirationTime() : expirationTime;
                        writer.setDeadline(expirationTime);
                    }
                    default -> {
                        writer.delete();
                        model = new byte[0];
                        expirationTime = Value.NO_DEADLINE;
                    }
                }
                var reader = writer == first ? second : first;
                assertArrayEquals(model, reader.bytes().toArray());
                assertEquals(expirationTime, reader.deadline());
                assertEquals(
                        expirationTime == Value.NO_DEADLINE ? 0 : 1, test.db().expiringKeyCount());
            }
        }
        test.assertNoLeak();
    }

    @Test
    void reportsRedissEncodings() {
        try (var value = test.write("k", Type.STRING)) {
            value.setLong(-12);
            assertThat(value.encoding()).isEqualTo("int");
            value.writeByte(1, (byte) '3');
            assertThat(value.encoding()).isEqualTo("raw");
            assertThat(value.asLong()).isEqualTo(-32);
            value.set(Bytes.of("x".repeat(44)));
            assertThat(value.encoding()).isEqualTo("embstr");
            value.set(Bytes.of("x".repeat(45)));
            assertThat(value.encoding()).isEqualTo("raw");
        }
    }

    @Test
    void rejectsGrowthPastTheLimitAndCreatesNothing() {
        try (var value = test.write("k", Type.STRING)) {
            assertThatThrownBy(() -> value.writeByte(1 << 20, (byte) 1))
                    .hasMessageContaining("proto-max-bulk-len");
            assertThatThrownBy(() -> value.write(Long.MAX_VALUE, Bytes.of("x")))
                    .hasMessageContaining("proto-max-bulk-len");
        }
        assertThat(test.db().size()).isZero();
        assertThat(test.listener().drainEvents()).isEmpty();
    }

    private int anyLength() {
        return random.nextInt(1 << random.nextInt(18));
    }

    private long randomExpirationTime() {
        return random.nextBoolean() ? Value.NO_DEADLINE : test.now() + random.nextInt(3);
    }
}
