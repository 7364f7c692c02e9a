package dev.aerie.redis.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.redis.protocol.InlineWords;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jline.reader.Candidate;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.AttributedString;
import org.jline.utils.InfoCmp;

/** The interactive mode: line editing, history, completion and hints. */
final class Prompt {
    private final Terminal terminal;
    private final LineReader reader;
    private final Session session;
    private final CommandRunner runner;
    private CommandCatalog catalog = CommandCatalog.EMPTY;
    private boolean hasRequestedCatalog;
    private volatile boolean isInterrupted;

    Prompt(Terminal terminal, Session session, CommandRunner runner, Path historyFile) {
        this.terminal = terminal;
        this.session = session;
        this.runner = runner;
        var builder =
                LineReaderBuilder.builder()
                        .terminal(terminal)
                        .history(new CommandHistory())
                        .completer((_, line, candidates) -> addCandidates(line, candidates))
                        .highlighter(this::updateHint)
                        .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                        .option(LineReader.Option.HISTORY_REDUCE_BLANKS, false)
                        .option(LineReader.Option.CASE_INSENSITIVE, true);
        if (CommandHistory.prepareFile(historyFile)) {
            builder.variable(LineReader.HISTORY_FILE, historyFile);
        }
        reader = builder.build();
        reader.setAutosuggestion(LineReader.SuggestionType.TAIL_TIP);
    }

    static void runOnSystemTerminal(Session session, CommandRunner runner, Path historyFile)
            throws IOException {
        try (Terminal terminal = openSystemTerminal()) {
            new Prompt(terminal, session, runner, historyFile).run();
        }
    }

    static String readPassword() throws IOException {
        try (Terminal terminal = openSystemTerminal()) {
            return LineReaderBuilder.builder()
                    .terminal(terminal)
                    .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                    .build()
                    .readLine("Password: ", '*');
        } catch (UserInterruptException | EndOfFileException _) {
            throw new EOFException("No password was entered");
        }
    }

    private static Terminal openSystemTerminal() throws IOException {
        Terminal terminal =
                TerminalBuilder.builder()
                        .system(true)
                        .provider("ffm")
                        .encoding(UTF_8)
                        .graphemeCluster(false)
                        .build();
        if (terminal.getSize().getColumns()
                == 0) { // as on a serial line or a container's new terminal
            terminal.setSize(Size.of(80, 24));
        }
        return terminal;
    }

    /** Reads lines until quit, Ctrl-D, or Ctrl-C on an empty line. */
    void run() {
        terminal.handle(
                Terminal.Signal.INT,
                _ -> {
                    isInterrupted = true;
                    session.interrupt();
                });
        for (String input = ""; runInput(input); ) {
            try {
                input = reader.readLine(session.formatPrompt());
            } catch (UserInterruptException e) {
                input = e.getPartialLine().isEmpty() ? "quit" : "";
            } catch (EndOfFileException _) {
                input = "quit";
            }
        }
    }

    /** Runs {@code input}, which has several lines if they were pasted. Returns false to quit. */
    private boolean runInput(String input) {
        isInterrupted = false;
        try {
            for (String line : input.lines().toList()) {
                if (line.strip().equalsIgnoreCase("clear")) {
                    terminal.puts(InfoCmp.Capability.clear_screen);
                } else if (!runner.runLine(line.getBytes(UTF_8))) {
                    return false;
                }
            }
            loadCatalogAfter(input);
        } catch (CommandRunner.ErrorReplyException e) {
            printMessage(e);
        } catch (IOException e) {
            session.close();
            if (isInterrupted) {
                terminal.writer().println();
                return runInput("");
            }
            printMessage(e);
        }
        return true;
    }

    /** COMMAND DOCS is requested only when it may newly succeed, so that it fills no ACL log. */
    private void loadCatalogAfter(String input) throws IOException {
        if (input.isEmpty()) {
            session.connect();
        }
        if (catalog.isEmpty()
                && session.isConnected()
                && (!hasRequestedCatalog || input.matches("(?is)\\s*(auth|hello)\\s.*"))) {
            hasRequestedCatalog = true;
            catalog = CommandCatalog.load(session);
        }
    }

    private void printMessage(Exception failure) {
        terminal.writer().println(Main.describeFailure(failure));
        terminal.flush();
    }

    /** Completes in lower case, unless the user types in upper case. */
    private void addCandidates(ParsedLine line, List<Candidate> candidates) {
        boolean isUpperCase = line.word().chars().anyMatch(Character::isUpperCase);
        for (String word : catalog.listCompletions(line.words().subList(0, line.wordIndex()))) {
            candidates.add(new Candidate(isUpperCase ? word : word.toLowerCase(Locale.ROOT)));
        }
    }

    /** JLine calls the highlighter before it draws the line and the hint after it. */
    private AttributedString updateHint(LineReader lineReader, String buffer) {
        byte[] bytes = buffer.getBytes(UTF_8);
        List<byte[]> words = InlineWords.split(bytes, 0, bytes.length);
        String hint =
                words == null
                        ? ""
                        : catalog.formatHint(
                                words.stream().map(word -> new String(word, UTF_8)).toList());
        // Within a word, JLine drops the hint's first word, unless that starts with a bracket.
        lineReader.setTailTip(hint.isEmpty() || buffer.endsWith(" ") ? hint : "_ " + hint);
        return new AttributedString(buffer);
    }
}
