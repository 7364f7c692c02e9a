package dev.aerie.redis.store.module;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.type.ObjectCodec;
import dev.aerie.redis.api.type.RdbSaver;
import dev.aerie.redis.api.value.ObjectValue;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.TestStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ObjectFreeTest {
    private final List<AtomicInteger> objects = new ArrayList<>();
    private final Type<ObjectValue<AtomicInteger>> type =
            Type.ofObjects("page-list", new PageCountCodec());

    /** An object is its count of allocated pages. */
    private final class PageCountCodec implements ObjectCodec<AtomicInteger> {
        @Override
        public int encodingVersion() {
            return 0;
        }

        @Override
        public RdbSaver createSaver(AtomicInteger pageCount) {
            return out -> {
                out.writeUnsigned(pageCount.get());
                return true;
            };
        }

        @Override
        public Loader<AtomicInteger> createLoader(int encodingVersion) {
            return in -> in.request(1) ? allocate((int) in.readUnsigned()) : null;
        }

        @Override
        public AtomicInteger copy(AtomicInteger pageCount) {
            return allocate(pageCount.get());
        }

        @Override
        public AtomicInteger freeze(AtomicInteger pageCount) {
            return copy(pageCount);
        }

        @Override
        public long memoryUsage(AtomicInteger pageCount) {
            return pageCount.get() * 100_000L;
        }

        @Override
        public boolean freeSlice(AtomicInteger pageCount) {
            return pageCount.decrementAndGet() == 0;
        }
    }

    private AtomicInteger allocate(int pageCount) {
        objects.add(new AtomicInteger(pageCount));
        return objects.getLast();
    }

    @Test
    void freesReplacedDeletedAndFrozenObjectsExactlyOnce() {
        try (var test = new TestStore()) {
            test.store().moduleTypes().add("pages", List.of(type));
            try (var value = test.write("key", type)) {
                value.set(allocate(3));
                value.set(allocate(4));
                value.set(objects.getLast());
            }
            assertThat(objects.getLast()).hasValue(4);
            test.beginSnapshot();
            test.delete("key");
            test.assertNoLeak();
        }
        assertThat(objects).hasSize(3).allMatch(pageCount -> pageCount.get() == 0);
    }

    @Test
    void closingTheStoreFreesItsObjects() {
        try (var test = new TestStore()) {
            test.store().moduleTypes().add("pages", List.of(type));
            try (var value = test.write("key", type)) {
                value.set(allocate(3));
            }
        }
        assertThat(objects.getFirst()).hasValue(0);
    }
}
