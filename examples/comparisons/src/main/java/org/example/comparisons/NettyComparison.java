package org.example.comparisons;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * Compares ae with Netty. In each round every server gets a new JVM, and the JVMs take short
 * samples alternately, so that drift of the machine affects all alike. The table has the medians.
 * Arguments: {@code echo|proxy|tls MESSAGE_BYTES ROUNDS}.
 */
final class NettyComparison {
    private static final List<String> SERVERS =
            List.of("io_uring", "epoll", "netty-epoll", "netty-io_uring", "netty-buffer-ring");

    private static final int SAMPLES_PER_ROUND = 8;

    private final Map<String, List<Load.Result>> samples = new HashMap<>();

    void main(String[] args) throws IOException, InterruptedException {
        for (int round = 0; round < Integer.parseInt(args[2]); round++) {
            runRound(args[0], args[1]);
        }
        double nettyRate = 0;
        double nettyCpuNanos = Double.MAX_VALUE;
        for (String server : SERVERS) {
            if (server.startsWith("netty-")) {
                Load.Result median = computeMedian(samples.get(server));
                nettyRate = Math.max(nettyRate, median.rate());
                nettyCpuNanos = Math.min(nettyCpuNanos, median.cpuNanos());
            }
        }
        for (String server : SERVERS) {
            Load.Result median = computeMedian(samples.get(server));
            System.out.printf(
                    "%s   %.2fx the rate and %.2fx per CPU second of Netty's best%n",
                    median.format(args[0] + " " + args[1] + " " + server),
                    median.rate() / nettyRate,
                    nettyCpuNanos / median.cpuNanos());
        }
    }

    private void runRound(String workload, String messageBytes)
            throws IOException, InterruptedException {
        Map<String, Process> jvms = new LinkedHashMap<>();
        for (String server : SERVERS) {
            Process jvm = startJvm(workload, server, messageBytes);
            jvms.put(server, jvm);
            takeSample(jvm); // Waits for the warm-up.
        }
        for (int i = 0; i < SAMPLES_PER_ROUND; i++) {
            for (String server : SERVERS) {
                samples.computeIfAbsent(server, _ -> new ArrayList<>())
                        .add(takeSample(jvms.get(server)));
            }
        }
        for (Process jvm : jvms.values()) {
            jvm.outputWriter().close();
            jvm.waitFor();
        }
    }

    private static Process startJvm(String... arguments) throws IOException {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(
                List.of("-cp", System.getProperty("java.class.path"), NetworkRun.class.getName()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    }

    private static Load.Result takeSample(Process jvm) throws IOException {
        jvm.outputWriter().append('\n').flush();
        String output = jvm.inputReader().readLine();
        if (output == null) {
            throw new IOException("JVM " + jvm.pid() + " exited before its sample");
        }
        double[] values =
                Arrays.stream(output.split(" ")).mapToDouble(Double::parseDouble).toArray();
        return new Load.Result(values[0], values[1], values[2]);
    }

    private static Load.Result computeMedian(List<Load.Result> results) {
        return new Load.Result(
                computeMedian(results, Load.Result::rate),
                computeMedian(results, Load.Result::cpuNanos),
                computeMedian(results, Load.Result::heapBytes));
    }

    private static double computeMedian(
            List<Load.Result> results, ToDoubleFunction<Load.Result> field) {
        return results.stream().mapToDouble(field).sorted().toArray()[results.size() / 2];
    }
}
