package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.host.DatasetLocal;
import dev.aerie.redis.store.Store;
import dev.aerie.redis.store.spi.Dataset;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One module's state in each dataset. */
final class DatasetSlot<S> implements DatasetLocal<S> {
    private final Store store;
    private final ModuleHost host;
    private final Supplier<S> factory;
    private final Consumer<S> discardAction;
    private final Set<Dataset> datasets = new HashSet<>();

    DatasetSlot(Store store, ModuleHost host, Supplier<S> factory, Consumer<? super S> onDiscard) {
        this.store = store;
        this.host = host;
        this.factory = factory;
        discardAction = state -> host.runCallback(() -> onDiscard.accept(state));
    }

    /** Returns {@code local} as a slot of the module of {@code host}, or throws. */
    static <S> DatasetSlot<S> of(DatasetLocal<S> local, ModuleHost host) {
        if (local instanceof DatasetSlot<S> slot && slot.host == host) {
            return slot;
        }
        throw new IllegalArgumentException("The DatasetLocal must come from this registrar");
    }

    @Override
    public S get() {
        host.checkUsable();
        return get(store.dataset());
    }

    S get(Dataset dataset) {
        S state = dataset.find(this);
        return state != null ? state : attach(dataset);
    }

    private S attach(Dataset dataset) {
        S state =
                Objects.requireNonNull(
                        factory.get(), "The factory of a DatasetLocal returned null");
        datasets.add(dataset);
        dataset.attach(
                this,
                state,
                () -> {
                    datasets.remove(dataset);
                    discardAction.accept(state);
                });
        return state;
    }

    /** Discards the state of every dataset. */
    void close() {
        List.copyOf(datasets).forEach(dataset -> dataset.detach(this));
    }
}
