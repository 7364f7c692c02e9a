package dev.aerie.redis.server.check;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.core.disk.Disk;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.persistence.aof.FileCheck;
import dev.aerie.redis.persistence.aof.FileChecks;
import dev.aerie.redis.persistence.load.LoadingState;
import dev.aerie.redis.store.Store;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** Loads the files of one path, and prints their summary, or their damage and its repair. */
public final class CheckRun {
    public enum Outcome {
        VALID,
        REPAIRED,
        INVALID
    }

    private final Path path;
    private final boolean repairs;
    private final long maxTimestamp;
    private final PrintStream out;
    private final PrintStream err;
    private Outcome outcome = Outcome.INVALID;

    public CheckRun(
            Path path, boolean repairs, long maxTimestamp, PrintStream out, PrintStream err) {
        this.path = path;
        this.repairs = repairs;
        this.maxTimestamp = maxTimestamp;
        this.out = out;
        this.err = err;
    }

    public Outcome getOutcome() {
        return outcome;
    }

    /** Starts the load. The result completes normally, whatever the outcome. */
    CompletableFuture<?> start(FileChecks checks, LoadingState loading, Store store) {
        FileCheck check;
        try {
            check = checks.open(path, maxTimestamp, repairs);
        } catch (IOException e) {
            printFailure(e);
            return CompletableFuture.completedFuture(null);
        }
        check.describeFiles().forEach(file -> out.println("Checking the " + file));
        return loading.startJob(new ProgressJob(check.getJob(), Clock.SYSTEM, err))
                .handle((_, failure) ->
                        outcome =
                                failure == null
                                        ? reportSuccess(store)
                                        : reportDamage(check, failure));
    }

    private Outcome reportSuccess(Store store) {
        KeySummary.collect(store).print(out);
        if (maxTimestamp != Long.MAX_VALUE) {
            out.println(
                    "No timestamp annotation is later than "
                            + maxTimestamp
                            + ", so nothing was truncated.");
        }
        out.println("OK");
        return Outcome.VALID;
    }

    private Outcome reportDamage(FileCheck check, Throwable failure) {
        printFailure(failure);
        try {
            FileCheck.Repair repair = check.planRepair(failure);
            if (repair == null) {
                err.println("Truncating cannot repair this. No file was changed.");
                return Outcome.INVALID;
            }
            String change =
                    "%s to %s bytes%s, which discards %s bytes"
                            .formatted(
                                    repair.path(),
                                    repair.validBytes(),
                                    repair.laterFiles().isEmpty()
                                            ? ""
                                            : " and " + repair.laterFiles() + " to 0",
                                    repair.discardedBytes());
            if (!repairs) {
                err.println("--fix would keep a copy and truncate " + change + ".");
                return Outcome.INVALID;
            }
            Path copies = check.applyRepair(repair);
            out.println("Truncated " + change + ". The former content is in " + copies + ".");
            return Outcome.REPAIRED;
        } catch (IOException e) {
            printFailure(e);
            return Outcome.INVALID;
        }
    }

    /** A message may quote a key, whose control characters must not reach the terminal. */
    private void printFailure(Throwable failure) {
        err.println(
                Log.escapeControls(
                        failure instanceof IOException e
                                ? Disk.describeFailure(e)
                                : failure.toString()));
    }
}
