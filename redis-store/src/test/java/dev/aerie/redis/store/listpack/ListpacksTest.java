package dev.aerie.redis.store.listpack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.BytesBuilder;
import dev.aerie.redis.store.memory.Allocator;
import dev.aerie.redis.store.memory.Memory;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ListpacksTest {
    private static final int[] TEXT_LENGTHS = {0, 1, 63, 64, 125, 126, 4095, 4096, 16_377, 16_378};
    private static final List<String> ALMOST_NUMBERS =
            List.of("-0", "007", "+1", " 1", "1.0", "9223372036854775808");

    private final SplittableRandom random = new SplittableRandom(4);
    private final Memory memory = new Memory();
    @AutoClose private final Allocator allocator = new Allocator(memory);
    private final Listpacks listpacks = new Listpacks(memory);
    private final BytesBuilder element = new BytesBuilder();
    private final Pack listpack = new Pack();

    private final class Pack implements ResizableBlock {
        private final long address = allocator.allocate(4 << 20);
        private int length = Listpacks.EMPTY_BYTES;

        Pack() {
            listpacks.initialize(address);
        }

        @Override
        public long address() {
            return address;
        }

        @Override
        public int length() {
            return length;
        }

        @Override
        public long splice(int offset, int removed, int inserted) {
            long gap = address + offset;
            memory.copy(gap + removed, gap + inserted, length - offset - removed);
            length += inserted - removed;
            return address;
        }
    }

    @Test
    void matchesTheModelAcrossEveryEncodingsBounds() {
        var model = new ArrayList<Bytes>();
        long address = listpack.address();
        for (int step = 0; step < 4_000; step++) {
            Bytes next = anyElement();
            int index = random.nextInt(model.size() + 1);
            int at = listpacks.seek(address, index);
            if (index == model.size() || random.nextInt(60) > model.size()) {
                listpacks.insert(listpack, at, next);
                model.add(index, next);
            } else if (random.nextBoolean()) {
                listpacks.replace(listpack, at, next);
                model.set(index, next);
            } else {
                int count = Math.min(2, model.size() - index);
                listpacks.delete(listpack, at, count);
                model.subList(index, index + count).clear();
            }
            assertEquals(listpack.length(), listpacks.bytes(address));
            assertEquals(model.size(), listpacks.count(address));
            for (int i = 0; i < model.size(); i += 1 + random.nextInt(8)) {
                assertEquals(
                        model.get(i), listpacks.read(address, listpacks.seek(address, i), element));
            }
            Bytes requested = anyElement();
            assertEquals(
                    model.contains(requested)
                            ? listpacks.seek(address, model.indexOf(requested))
                            : Listpacks.NOT_FOUND,
                    listpacks.find(address, Listpacks.FIRST, requested, 1));
        }
    }

    @Test
    void hasTheBytesThatRedisDumps() {
        for (String text : List.of("a", "127", "-1", "4096", "-32769", "8388608", "-2147483649")) {
            append(Bytes.of(text));
        }
        byte[] bytes = memory.read(listpack.address(), listpack.length(), element).toArray();

        assertThat(HexFormat.of().formatHex(bytes))
                .isEqualTo(
                        "2800000007008161027f01dfff02f1001003f2ff7fff04f30000800005f4ffffff7fffffffff09ff");
    }

    @Test
    void countsElementsBeyondTheHeaderLimit() {
        for (int i = 0; i < 66_000; i++) {
            append(Bytes.of(i));
        }
        assertThat(listpacks.count(listpack.address())).isEqualTo(66_000);
        listpacks.delete(listpack, Listpacks.FIRST, 1_000);
        assertThat(listpacks.count(listpack.address())).isEqualTo(65_000);
    }

    private void append(Bytes text) {
        listpacks.insert(listpack, listpacks.end(listpack.address()), text);
    }

    private Bytes anyElement() {
        return switch (random.nextInt(5)) {
            case 0 -> Bytes.of("x".repeat(TEXT_LENGTHS[random.nextInt(TEXT_LENGTHS.length)]));
            case 1 -> Bytes.of(ALMOST_NUMBERS.get(random.nextInt(ALMOST_NUMBERS.size())));
            default ->
                    Bytes.of(
                            ((random.nextBoolean() ? 1L : -1L) << random.nextInt(64))
                                    - random.nextInt(2));
        };
    }
}
