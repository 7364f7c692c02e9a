package dev.aerie.redis.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.spi.Dataset;
import dev.aerie.redis.store.spi.DatasetObserver;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ObserverTest {
    @AutoClose private final TestStore test = new TestStore("maxmemory-policy", "allkeys-random");
    private final Store store = test.store();
    private final List<String> events = new ArrayList<>();
    private final DatasetObserver observer =
            new DatasetObserver() {
                @Override
                public boolean observes(Type<?> type) {
                    return type == Type.HASH;
                }

                @Override
                public void onKeyChanged(
                        Dataset dataset, int database, Value value, KeyspaceObserver.Cause cause) {
                    Object content =
                            value.type() == Type.HASH
                                    ? value.as(Type.HASH).get(Bytes.of("f"))
                                    : value.type();
                    events.add(
                            "%s %s%d:%s %s"
                                    .formatted(
                                            cause,
                                            dataset == store.dataset() ? "" : "staging ",
                                            database,
                                            value.key(),
                                            content instanceof ByteSource bytes
                                                    ? Bytes.copyOf(bytes)
                                                    : content));
                }

                @Override
                public void onFlush(Dataset dataset, int database) {
                    events.add("flush " + database);
                }

                @Override
                public void onSwap(Dataset dataset, int firstDatabase, int secondDatabase) {
                    events.add("swap " + firstDatabase + " " + secondDatabase);
                }
            };

    @BeforeEach
    void addObserver() {
        store.addObserver(observer);
    }

    @Test
    void seesKeysThatHaveOrHadAnObservedType() {
        test.set("string", "v");
        putField(test.db(), "k", Value.NO_DEADLINE);
        test.write("k", Type.HASH).close();
        test.set("k", "v");
        test.delete("k");
        assertThat(events).containsExactly("COMMAND 0:k v", "COMMAND 0:k string");
    }

    @Test
    void seesBothKeysOfAMoveAndTheRemovalOfTheLastField() {
        putField(test.db(), "k", Value.NO_DEADLINE);
        events.clear();
        try (var source = test.write("k", Type.ANY);
                var target = store.database(1).forOverwrite(Bytes.of("moved"), Type.ANY)) {
            source.moveTo(target);
        }
        try (var hash = store.database(1).forWrite(Bytes.of("moved"), Type.HASH)) {
            hash.remove(Bytes.of("f"));
        }
        assertThat(events)
                .containsExactly("COMMAND 1:moved v", "COMMAND 0:k none", "COMMAND 1:moved none");
    }

    @Test
    void seesExpirationAndEviction() {
        putField(test.db(), "field", test.now() + 1);
        putField(test.db(), "lazy", Value.NO_DEADLINE);
        putField(test.db(), "evicted", Value.NO_DEADLINE);
        try (var value = test.write("lazy", Type.ANY)) {
            value.setDeadline(test.now() + 1);
        }
        events.clear();
        test.advance(2);

        test.read("lazy", Type.ANY).close();
        test.expireFully();
        while (store.evictor().evictExcept(Set.of())) {}

        assertThat(events)
                .containsExactly(
                        "EXPIRATION 0:lazy none",
                        "EXPIRATION 0:field none",
                        "EVICTION 0:evicted none");
    }

    @Test
    void readingInAnObserverExpiresNothing() {
        putField(test.db(), "k", test.now() - 1);
        assertThat(events).containsExactly("COMMAND 0:k v");
        assertThat(test.db().size()).isOne();
    }

    @Test
    void openHandleIsReportedInTheDatabaseThatItWasSwappedTo() {
        try (var hash = test.write("k", Type.HASH)) {
            hash.put(Bytes.of("f"), Bytes.of("v"));
            store.swap(0, 0);
            store.swap(0, 2);
        }
        store.flush(2);
        assertThat(events).containsExactly("swap 0 2", "COMMAND 2:k v", "flush 2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void loadHasADatasetOfItsOwn(boolean isPublished) {
        store.dataset().attach(this, "old", () -> events.add("discard old"));
        StagingDatabases staging = store.createStagingDatabases();
        staging.database(0).dataset().attach(this, "new", () -> events.add("discard new"));
        store.setLoadingKeys(true);
        putField(staging.database(0), "k", Value.NO_DEADLINE);
        try (var value = staging.database(0).peek(Bytes.of("k"))) {
            store.reportLoaded(value, Type.ANY);
        }
        store.setLoadingKeys(false);
        if (isPublished) {
            staging.publish();
        }
        staging.discard();

        assertThat(events)
                .containsExactly("LOAD staging 0:k v", isPublished ? "discard old" : "discard new");
        assertThat(store.dataset().<String>find(this)).isEqualTo(isPublished ? "new" : "old");
    }

    @Test
    void removedObserverSeesNothing() {
        store.removeObserver(observer);
        putField(test.db(), "k", Value.NO_DEADLINE);
        store.flush(0);
        assertThat(events).isEmpty();
    }

    private static void putField(Database database, String key, long expirationTime) {
        try (var hash = database.forWrite(Bytes.of(key), Type.HASH)) {
            hash.put(Bytes.of("f"), Bytes.of("v"), expirationTime);
        }
    }
}
