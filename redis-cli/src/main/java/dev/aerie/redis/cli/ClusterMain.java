package dev.aerie.redis.cli;

import java.io.IOException;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The entry point of {@code aerie-cluster add-node} and {@code aerie-cluster rebalance}. */
final class ClusterMain {
    /** The first port of a cluster that {@code aerie-cluster} starts. */
    private static final String DEFAULT_PORT = "7000";

    private static final Pattern ADDRESS = Pattern.compile("(?:\\[?(.+?)]?:)?(\\d{1,5})");

    private ClusterMain() {}

    static void main(String[] arguments) {
        System.exit(run(List.of(arguments), System.getenv(), System.out, System.err));
    }

    /** Runs the subcommand that is the first of {@code arguments}, and returns the exit status. */
    static int run(
            List<String> arguments,
            Map<String, String> variables,
            PrintStream out,
            PrintStream err) {
        try {
            var options =
                    new Options(
                            Stream.concat(Stream.of("-p", DEFAULT_PORT), arguments.stream().skip(1))
                                    .toList());
            if (options.password == null) {
                options.password =
                        options.asksPassword
                                ? Prompt.readPassword()
                                : variables.get("REDISCLI_AUTH");
            }
            boolean addsNodes = arguments.getFirst().equals("add-node");
            if (addsNodes == options.command.isEmpty()
                    || options.socket != null
                    || options.showsHelp) {
                throw new IllegalArgumentException(
                        addsNodes
                                ? "add-node takes options, and then [HOST:]PORT of each new node"
                                : "rebalance takes only options");
            }
            List<InetSocketAddress> addresses =
                    options.command.stream().map(text -> parseAddress(text, options.host)).toList();
            try (var client = new ClusterClient(options)) {
                var balancer = new ClusterBalancer(client, options, out);
                for (InetSocketAddress address : addresses) {
                    balancer.addNode(address.getHostString(), address.getPort());
                }
                balancer.rebalance();
            }
            return 0;
        } catch (IllegalArgumentException e) {
            err.println("aerie-cluster: " + e.getMessage() + "\nTry aerie-cluster --help.");
            return 2;
        } catch (IOException e) {
            err.println("aerie-cluster: " + e.getMessage());
            return 1;
        }
    }

    private static InetSocketAddress parseAddress(String text, String defaultHost) {
        Matcher address = ADDRESS.matcher(text);
        if (!address.matches()) {
            throw new IllegalArgumentException(
                    "expected [HOST:]PORT after all options, got '" + text + "'");
        }
        return InetSocketAddress.createUnresolved(
                Objects.requireNonNullElse(address.group(1), defaultHost),
                Integer.parseInt(address.group(2)));
    }
}
