package dev.aerie.redis.store.module;

import static dev.aerie.redis.api.type.Blocks.ROOT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.type.Blocks;
import dev.aerie.redis.api.type.MemberLocator;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.Prefetcher;
import dev.aerie.redis.store.TestStore;
import dev.aerie.redis.store.key.PrefetchedBytes;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BlockPrefetcherTest {
    private static final int VALUE_BYTES = 1 << 20;

    private static final class LocatingCodec extends BlockListCodec
            implements MemberLocator.Provider {
        private final MemberLocator locator;

        LocatingCodec(MemberLocator locator) {
            this.locator = locator;
        }

        @Override
        public MemberLocator createMemberLocator() {
            return locator;
        }
    }

    @AutoClose private final TestStore test = new TestStore();
    private final List<String> calls = new ArrayList<>();

    @Test
    void locatorGetsEachMemberWithAViewThatExpires() {
        var views = new ArrayList<Blocks>();
        createValue((value, member, sink) -> {
            calls.add(member + " " + value.getSize(ROOT));
            views.add(value);
            while (!sink.isFull()) {
                sink.add(ROOT, VALUE_BYTES - 1);
            }
        });
        prefetch("a", "b");

        assertThat(calls).containsExactly("a " + VALUE_BYTES, "b " + VALUE_BYTES);
        assertThatIllegalStateException().isThrownBy(() -> views.getFirst().getByte(ROOT, 0));
        test.assertNoLeak();
    }

    @Test
    void locatorThatNamesABytePastItsBlockIsNotCalledAgain() {
        createValue((_, member, sink) -> {
            calls.add(member.toString());
            sink.add(ROOT, VALUE_BYTES);
        });
        prefetch("a", "b");
        prefetch("c", "d");

        assertThat(calls).containsExactly("a");
        test.assertNoLeak();
    }

    private void createValue(MemberLocator locator) {
        Type<BlockValue> type = Type.ofBlocks("test-blks", new LocatingCodec(locator));
        test.store().moduleTypes().add("test", List.of(type));
        try (var value = test.write("k", type)) {
            value.create(VALUE_BYTES);
        }
    }

    private void prefetch(String... members) {
        Prefetcher prefetcher = test.store().prefetcher();
        prefetcher.addKey(test.db(), createArgument("k"));
        for (String member : members) {
            prefetcher.addMember(createArgument(member));
        }
        prefetcher.prefetch();
    }

    private static PrefetchedBytes createArgument(String text) {
        var argument = new PrefetchedBytes();
        argument.wrap(Bytes.of(text).array(), 0, text.length());
        return argument;
    }
}
