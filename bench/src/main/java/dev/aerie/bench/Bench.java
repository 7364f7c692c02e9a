package dev.aerie.bench;

import dev.aerie.bench.common.BenchException;
import dev.aerie.bench.embedded.EmbeddedCommand;
import dev.aerie.bench.measurement.AllocationCommand;
import dev.aerie.bench.measurement.ClientsCommand;
import dev.aerie.bench.measurement.ColdStartCommand;
import dev.aerie.bench.measurement.EvictionCommand;
import dev.aerie.bench.measurement.LatencyCommand;
import dev.aerie.bench.measurement.MemoryCommand;
import dev.aerie.bench.measurement.MigrationCommand;
import dev.aerie.bench.measurement.ReplicationCommand;
import dev.aerie.bench.measurement.SavingCommand;
import dev.aerie.bench.measurement.StallsCommand;
import dev.aerie.bench.measurement.VectorsCommand;
import dev.aerie.bench.soak.SoakCommand;
import dev.aerie.bench.sweep.SweepCommand;
import dev.aerie.bench.throughput.ThroughputCommand;
import java.io.IOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code bin/aerie-bench}. */
@Command(
        name = "aerie-bench",
        description = "Benchmarks Aerie against Redis and Valkey, and prints Markdown tables.",
        subcommands = {
            ThroughputCommand.class,
            SweepCommand.class,
            LatencyCommand.class,
            ColdStartCommand.class,
            ClientsCommand.class,
            EmbeddedCommand.class,
            MemoryCommand.class,
            StallsCommand.class,
            AllocationCommand.class,
            EvictionCommand.class,
            SavingCommand.class,
            ReplicationCommand.class,
            MigrationCommand.class,
            VectorsCommand.class,
            SoakCommand.class
        })
final class Bench {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean helpRequested;

    private Bench() {}

    static void main(String[] arguments) {
        var commandLine = new CommandLine(new Bench());
        System.exit(
                commandLine
                        .setCaseInsensitiveEnumValuesAllowed(true)
                        .setExecutionExceptionHandler((exception, _, _) -> {
                            if (!(exception instanceof BenchException
                                    || exception instanceof IOException)) {
                                throw exception;
                            }
                            System.err.println("aerie-bench: " + exception.getMessage());
                            return 1;
                        })
                        .execute(arguments));
    }
}
