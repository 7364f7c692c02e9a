package dev.aerie.redis.core.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/** Runs long tasks on the command thread, one slice per event loop iteration, between commands. */
public final class IncrementalTaskRunner {
    private final List<BooleanSupplier> tasks = new ArrayList<>();

    private final BiConsumer<String, Throwable> failureHandler;
    private final String name;

    /** {@code name} and a task's index identify the task to {@code failureHandler}. */
    public IncrementalTaskRunner(String name, BiConsumer<String, Throwable> failureHandler) {
        this.name = name;
        this.failureHandler = failureHandler;
    }

    /**
     * Adds {@code task}, which runs once per iteration: it must be cheap while idle, and otherwise
     * take at most a millisecond. It returns whether work remains, which keeps the loop from
     * sleeping.
     */
    public void add(BooleanSupplier task) {
        tasks.add(task);
    }

    /** Adds a task that always completes in one call. */
    public void addAction(Runnable action) {
        add(() -> {
            action.run();
            return false;
        });
    }

    /** Runs every task, even if one throws. Returns whether any has more work. */
    public boolean runSlices() {
        boolean hasMoreWork = false;
        for (int i = 0; i < tasks.size(); i++) {
            try {
                hasMoreWork |= tasks.get(i).getAsBoolean();
            } catch (Throwable failure) {
                failureHandler.accept(name + " " + i, failure);
            }
        }
        return hasMoreWork;
    }
}
