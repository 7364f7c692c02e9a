package dev.aerie.redis.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.protocol.InlineWords;
import java.io.BufferedInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.lang.module.ModuleDescriptor;
import java.net.ConnectException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The entry point of {@code aerie-cli}. */
final class Main {
    /** The process's streams and variables. */
    record Environment(
            InputStream in,
            OutputStream out,
            PrintStream err,
            boolean readsTerminal,
            boolean writesToTerminal,
            Map<String, String> variables) {}

    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

    private final Options options;
    private final Environment environment;
    private final BufferedInputStream input;

    private Main(Options options, Environment environment) {
        this.options = options;
        this.environment = environment;
        input = new BufferedInputStream(environment.in);
    }

    /** The JDK cannot test one stream for a terminal, so the launcher passes the results. */
    static void main(String[] arguments) {
        System.exit(
                run(
                        List.of(arguments),
                        new Environment(
                                System.in,
                                new FileOutputStream(FileDescriptor.out),
                                System.err,
                                Boolean.getBoolean("aerie.terminal.input"),
                                Boolean.getBoolean("aerie.terminal.output"),
                                System.getenv())));
    }

    /** Returns the exit status. */
    static int run(List<String> arguments, Environment environment) {
        try {
            new Main(new Options(arguments), environment).run();
            return 0;
        } catch (IllegalArgumentException e) {
            environment.err.println("aerie-cli: " + e.getMessage() + "\nTry aerie-cli --help.");
        } catch (IOException | CommandRunner.ErrorReplyException e) {
            environment.err.println(describeFailure(e));
        } catch (UncheckedIOException e) {
            String cause = String.valueOf(e.getMessage());
            if (!cause.endsWith("Broken pipe")) { // which is usual, as before "head"
                environment.err.println("aerie-cli: Cannot write the output: " + cause);
            }
        }
        return 1;
    }

    static String describeFailure(Exception failure) {
        return (failure instanceof IOException && !(failure instanceof ConnectException)
                        ? "Error: "
                        : "")
                + failure.getMessage();
    }

    private void run() throws IOException, CommandRunner.ErrorReplyException {
        var printer =
                new ReplyPrinter(
                        environment.out,
                        Objects.requireNonNullElse(options.isRaw, !environment.writesToTerminal));
        if (options.showsHelp) {
            printer.printLine(Options.USAGE);
            return;
        }
        if (options.showsVersion) {
            printer.printLine(
                    "aerie-cli "
                            + Optional.ofNullable(Main.class.getModule().getDescriptor())
                                    .flatMap(ModuleDescriptor::rawVersion)
                                    .orElse("unknown"));
            return;
        }
        resolvePassword();
        boolean hasCommand = !options.command.isEmpty();
        try (var session =
                new Session(
                        options,
                        environment.writesToTerminal ? printer::printPush : _ -> {},
                        hasCommand ? _ -> {} : printer::printLine)) {
            var runner = new CommandRunner(session, printer, options, environment.writesToTerminal);
            if (hasCommand) {
                runner.repeatCommand(readCommand(), options.repeatCount);
            } else if (environment.readsTerminal && environment.writesToTerminal) {
                Prompt.runOnSystemTerminal(session, runner, getHistoryFile());
            } else {
                session.connect();
                runInputLines(runner);
            }
        }
    }

    private void resolvePassword() throws IOException {
        if (options.asksPassword) {
            options.password = askPassword();
        } else if (options.password == null) {
            options.password = environment.variables.get("REDISCLI_AUTH");
        } else if (options.warnsAboutPassword) {
            environment.err.println(
                    "Warning: other users can see a password after -a or -u. Set REDISCLI_AUTH instead.");
        }
        if (options.user != null && options.password == null) {
            throw new IllegalArgumentException(
                    "--user needs a password, from -a, --askpass or REDISCLI_AUTH");
        }
    }

    private String askPassword() throws IOException {
        if (!environment.readsTerminal) {
            return new String(
                    Objects.requireNonNullElse(readLine(), "").getBytes(ISO_8859_1), UTF_8);
        }
        return Prompt.readPassword();
    }

    private List<Bytes> readCommand() throws IOException {
        List<Bytes> command = new ArrayList<>();
        for (String argument : options.command) {
            // The JVM has replaced each byte that is not UTF-8, so the value would be stored
            // wrongly.
            if (argument.contains("\ufffd")) {
                throw new IllegalArgumentException(
                        "Argument " + command.size() + " is not UTF-8. Use -x or --quoted-input");
            }
            command.add(options.unquotesArguments ? unquote(argument) : Bytes.of(argument));
        }
        if (options.readsLastArgument) {
            command.add(Bytes.of(input.readAllBytes()));
        }
        return command;
    }

    private static Bytes unquote(String argument) {
        byte[] bytes = argument.getBytes(UTF_8);
        List<byte[]> words = InlineWords.split(bytes, 0, bytes.length);
        if (words == null || words.size() != 1) {
            throw new IllegalArgumentException("Invalid quoted string");
        }
        return Bytes.of(words.getFirst());
    }

    private void runInputLines(CommandRunner runner)
            throws IOException, CommandRunner.ErrorReplyException {
        String line = readLine();
        if (line != null && line.startsWith(BYTE_ORDER_MARK)) {
            line = line.substring(BYTE_ORDER_MARK.length());
        }
        while (line != null && runner.runLine(line.getBytes(ISO_8859_1))) {
            line = readLine();
        }
    }

    /** Returns the next line with one character for each byte, or null at the end. */
    private @Nullable String readLine() throws IOException {
        var line = new StringBuilder();
        int next;
        while ((next = input.read()) >= 0 && next != '\n') {
            line.append((char) next);
        }
        if (!line.isEmpty() && line.charAt(line.length() - 1) == '\r') {
            line.setLength(line.length() - 1);
        }
        return next < 0 && line.isEmpty() ? null : line.toString();
    }

    private Path getHistoryFile() {
        String home = environment.variables.getOrDefault("HOME", System.getProperty("user.home"));
        return Path.of(
                environment.variables.getOrDefault(
                        "AERIE_CLI_HISTORY", home + "/.aerie_cli_history"));
    }
}
