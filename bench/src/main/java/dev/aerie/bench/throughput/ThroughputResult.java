package dev.aerie.bench.throughput;

import dev.aerie.bench.load.LoadGenerator;
import dev.aerie.bench.report.Statistics;
import dev.aerie.bench.server.ServerSpec;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.HdrHistogram.Histogram;

/**
 * The measured rounds of one workload on one server.
 *
 * @param mainThreadNanos the main thread's time per command
 */
record ThroughputResult(
        ServerSpec spec,
        List<LoadGenerator.Round> rounds,
        Histogram latencyNanos,
        double mainThreadNanos) {
    /** Returns the median rate of the rounds, which is robust against one outlier. */
    double getCommandsPerSecond() {
        return Statistics.computeMedian(getRoundRates());
    }

    double getRelativeRange() {
        return Statistics.computeRelativeRange(getRoundRates());
    }

    /**
     * Returns this rate divided by that of the fastest peer in {@code results}, or NaN if there is
     * none.
     */
    double getRatioToFastestPeer(List<ThroughputResult> results) {
        return getCommandsPerSecond()
                / results.stream()
                        .filter(other -> other.spec.isPeer())
                        .mapToDouble(ThroughputResult::getCommandsPerSecond)
                        .max()
                        .orElse(Double.NaN);
    }

    double getUserNanosPerCommand() {
        return sumOverRounds(round -> round.serverCpu().userNanos())
                / sumOverRounds(LoadGenerator.Round::commandCount);
    }

    double getSystemNanosPerCommand() {
        return sumOverRounds(round -> round.serverCpu().systemNanos())
                / sumOverRounds(LoadGenerator.Round::commandCount);
    }

    double getServerUtilization() {
        return sumOverRounds(round -> round.serverCpu().getTotalNanos())
                / sumOverRounds(LoadGenerator.Round::elapsedNanos);
    }

    /**
     * The load generator busy-polls, so its utilization is the fraction of time outside empty
     * polls.
     */
    double getLoadUtilization() {
        return 1
                - sumOverRounds(LoadGenerator.Round::idleNanos)
                        / sumOverRounds(LoadGenerator.Round::elapsedNanos);
    }

    private double[] getRoundRates() {
        return rounds.stream().mapToDouble(LoadGenerator.Round::getCommandsPerSecond).toArray();
    }

    private double sumOverRounds(ToDoubleFunction<LoadGenerator.Round> metric) {
        return rounds.stream().mapToDouble(metric).sum();
    }
}
