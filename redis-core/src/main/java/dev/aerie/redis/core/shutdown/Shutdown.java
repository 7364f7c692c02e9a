package dev.aerie.redis.core.shutdown;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.config.SettingRegistry;
import dev.aerie.redis.core.info.InfoFields;
import dev.aerie.redis.core.processor.ClientPause;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.log.Log;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Shuts the server down, on SHUTDOWN or on a signal: waits for each {@link Delay}, and then runs
 * each {@link Step}.
 */
public final class Shutdown {
    /** The options of SHUTDOWN. */
    public enum Option {
        SAVE,
        NOSAVE,
        NOW,
        FORCE,
        ABORT
    }

    /** A subsystem's final action, such as saving. */
    @FunctionalInterface
    public interface Step {
        /**
         * Returns false, after logging the cause, to cancel the shutdown. FORCE ignores the result.
         */
        boolean run(Set<Option> options);
    }

    /** Something that a shutdown without NOW waits for, such as a lagging replica. */
    public interface Delay {
        /** Polled at once, and then on each cron tick. Writes are paused meanwhile. */
        boolean isOver();

        /** The wait has begun. */
        default void begin() {}

        /** The steps come next, whether or not there was a wait. */
        default void end() {}
    }

    private final Runnable stopServing;
    private final Log log;
    private final Clock clock;
    private final Propagation propagation;
    private final ClientPause pause;
    private final Map<String, Setting<Set<Option>>> signalOptions = new HashMap<>();
    private final Setting<Integer> timeoutSeconds;
    private final List<Step> steps = new ArrayList<>();
    private final List<Delay> delays = new ArrayList<>();
    private final List<Runnable> cleanupActions = new CopyOnWriteArrayList<>();
    private final List<Runnable> cancelListeners = new ArrayList<>();

    /** The options of the shutdown that is being delayed, if any. */
    private @Nullable Set<Option> delayedOptions;

    /** A signal that waits for the cron, which never runs in the middle of a command. */
    private @Nullable String pendingSignal;

    private volatile boolean signalled;
    private long deadlineNanos;
    private boolean done;
    private boolean abandoningCommand;

    Shutdown(
            ClientPause pause,
            Propagation propagation,
            Runnable stopServing,
            Clock clock,
            SettingRegistry settings,
            Log log) {
        this.stopServing = stopServing;
        this.log = log;
        this.clock = clock;
        this.propagation = propagation;
        this.pause = pause;
        for (String signal : List.of("SIGTERM", "SIGINT")) {
            signalOptions.put(
                    signal,
                    Setting.of(
                                    "shutdown-on-" + signal.toLowerCase(Locale.ROOT),
                                    Set.of(),
                                    new ShutdownOptionsSyntax())
                            .summary("The SHUTDOWN options that " + signal + " stands for.")
                            .declareIn(settings));
        }
        timeoutSeconds =
                Setting.ofInt("shutdown-timeout", 10, 0, Integer.MAX_VALUE)
                        .summary(
                                "The maximum time in seconds that a shutdown waits for lagging replicas.")
                        .declareIn(settings);
    }

    public void addStep(Step step) {
        steps.add(step);
    }

    public void addDelay(Delay delay) {
        delays.add(delay);
    }

    /** Adds what {@link #forceExitIfSignalled} does, on another thread than the loop's. */
    public void addCleanupAction(Runnable action) {
        cleanupActions.add(action);
    }

    /**
     * If a signal's shutdown is under way, cleans up and returns true, and the process must end at
     * once. Any thread may call this.
     */
    public boolean forceExitIfSignalled() {
        if (!signalled) {
            return false;
        }
        log.warning("You insist... exiting now.");
        cleanupActions.forEach(Runnable::run);
        return true;
    }

    public void onSignal(String signalName) {
        signalled = true;
        pendingSignal = signalName;
        log.warning("Received " + signalName + " scheduling shutdown...");
    }

    private void handleSignal(String signalName) {
        pendingSignal = null;
        Setting<Set<Option>> options = signalOptions.get(signalName);
        if (!begin(options == null ? Set.of() : options.get())) {
            log.warning(
                    signalName
                            + " received but errors trying to shut down the server, check the logs for more information");
        }
    }

    /** Runs the steps of a server that was simply stopped, which no step can cancel. */
    public void onStopped() {
        if (!done) {
            steps.forEach(step -> step.run(Set.of(Option.NOW, Option.FORCE)));
        }
    }

    /**
     * Stops in the middle of a script. Nothing is saved, so that no file holds half of its work.
     */
    public void abandonRunningCommand() {
        abandoningCommand = true;
        propagation.abandon();
        finish(Set.of(Option.NOW, Option.FORCE, Option.NOSAVE));
    }

    /** Returns whether the shutdown is one by {@link #abandonRunningCommand}. */
    public boolean isAbandoningCommand() {
        return abandoningCommand;
    }

    /** Returns false if a step cancels the shutdown. */
    boolean begin(Set<Option> options) {
        log.warning("User requested shutdown...");
        if (options.contains(Option.NOW)
                || timeoutSeconds.get() == 0
                || delays.stream().allMatch(Delay::isOver)) {
            return finish(options);
        }
        if (delayedOptions == null) {
            deadlineNanos = clock.nanoTime() + timeoutSeconds.get() * 1_000_000_000L;
            pause.pauseWrites(this);
            delays.forEach(Delay::begin);
        }
        delayedOptions = options;
        return true;
    }

    void proceedIfDue() {
        if (pendingSignal != null) {
            handleSignal(pendingSignal);
        } else if (delayedOptions != null
                && (clock.nanoTime() - deadlineNanos >= 0
                        || delays.stream().allMatch(Delay::isOver))) {
            finish(delayedOptions);
        }
    }

    private boolean finish(Set<Option> options) {
        delays.forEach(Delay::end);
        for (Step step : steps) {
            if (!done && !step.run(options) && !options.contains(Option.FORCE)) {
                log.warning(
                        "Errors trying to shut down the server. Check the logs for more information.");
                cancel();
                return false;
            }
        }
        done = true;
        pendingSignal = null;
        delayedOptions = null;
        stopServing.run();
        log.warning("Aerie is now ready to exit, bye bye...");
        return true;
    }

    /** Cancels a shutdown that is delayed or pending. Returns false if there is none. */
    boolean abort() {
        if (delayedOptions == null && pendingSignal == null) {
            return false;
        }
        log.notice("Shutdown manually aborted.");
        cancel();
        return true;
    }

    private void cancel() {
        signalled = false;
        pendingSignal = null;
        delayedOptions = null;
        pause.resumeWrites(this);
        cancelListeners.forEach(Runnable::run);
    }

    /** Calls {@code listener} when a shutdown has been aborted or has failed. */
    void onCancel(Runnable listener) {
        cancelListeners.add(listener);
    }

    boolean isDone() {
        return done;
    }

    void addInfoFields(InfoFields fields) {
        if (delayedOptions != null) {
            fields.add(
                    "shutdown_in_milliseconds",
                    Math.max(0, deadlineNanos - clock.nanoTime()) / 1_000_000);
        }
    }
}
