package dev.aerie.redis.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Setting.Trait;
import dev.aerie.redis.config.SettingRegistry;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server's log, in Redis's line format. Any thread may write to it. */
public final class Log {

    /** A chain of causes may be a loop. */
    private static final int MAX_CAUSES = 16;

    private final long pid = ProcessHandle.current().pid();
    private final SettingRegistry settings;
    private final Clock clock;
    private final @Nullable PrintStream console;
    private final String fileName;
    private final Syslog syslog;
    private final LogFormatter formatter;
    private final Map<String, Long> lastWarningNanos = new HashMap<>();
    private volatile LogLevel threshold = LogLevel.NOTICE;
    private volatile boolean hidesUserData;
    private volatile char role = 'M';

    private Log(
            SettingRegistry settings,
            Clock clock,
            @Nullable PrintStream console,
            @Nullable Consumer<String> syslogSocket) {
        this.settings = settings;
        this.clock = clock;
        this.console = console;
        formatter = new LogFormatter(settings, pid);
        Setting.ofChoice("loglevel", LogLevel.NOTICE)
                .summary("The minimum level of the messages that are logged.")
                .declareIn(settings)
                .follow(level -> threshold = level);
        Setting.ofBoolean("hide-user-data-from-log", false)
                .summary("Keeps keys, values, and the names of clients and users out of the log.")
                .declareIn(settings)
                .follow(hides -> hidesUserData = hides);
        var logfile =
                Setting.ofText("logfile", "")
                        .with(Trait.IMMUTABLE)
                        .summary("The file to log to; empty for standard output.")
                        .declareIn(settings);
        fileName = logfile.get();
        syslog = new Syslog(settings, pid, syslogSocket);
        try {
            if (!fileName.isEmpty()) {
                appendToFile(new byte[0]);
            }
        } catch (IOException | InvalidPathException e) {
            throw settings.createError(logfile, "Can't open the log file: " + e);
        }
    }

    /**
     * The log of a server that has the process to itself.
     *
     * @param console takes the lines unless {@code logfile} is set
     * @param syslogSocket sends one datagram to the system's log
     */
    public static Log ofProcess(
            SettingRegistry settings,
            Clock clock,
            PrintStream console,
            Consumer<String> syslogSocket) {
        return new Log(settings, clock, console, syslogSocket);
    }

    /** A log that goes to the {@link System.Logger} "dev.aerie.redis" unless logfile is set. */
    public static Log embedded(SettingRegistry settings, Clock clock) {
        return new Log(settings, clock, null, null);
    }

    /** Sets the letter after the process id: M on a primary, S on a replica. */
    public void setRole(char letter) {
        role = letter;
    }

    public boolean hidesUserData() {
        return hidesUserData;
    }

    /** What a message may show of text that could hold a key, a value or a name. */
    public String userData(String text) {
        return hidesUserData ? "*redacted*" : text;
    }

    /** What a message may show of a failure, whose own message could quote users' data. */
    public String userData(Throwable failure) {
        return hidesUserData ? failure.getClass().getName() : failure.toString();
    }

    public void debug(String message) {
        write(LogLevel.DEBUG, message);
    }

    public void verbose(String message) {
        write(LogLevel.VERBOSE, message);
    }

    public void notice(String message) {
        write(LogLevel.NOTICE, message);
    }

    public void warning(String message) {
        write(LogLevel.WARNING, message);
    }

    /** Logs the message, then the stack trace, indented so that no part passes for a message. */
    public synchronized void warning(String message, Throwable cause) {
        warning(message);
        formatStackTrace(cause).forEach(line -> warning("  " + line.replace("\t", "  ")));
    }

    private Stream<String> formatStackTrace(Throwable failure) {
        if (hidesUserData) {
            return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                    .limit(MAX_CAUSES)
                    .flatMap(cause ->
                            Stream.concat(
                                    Stream.of(userData(cause)),
                                    Stream.of(cause.getStackTrace())
                                            .map(frame -> "\tat " + frame)));
        }
        var trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        return trace.toString().lines();
    }

    /** Logs at most once a minute per {@code topic}, for events that remote clients can repeat. */
    public void warnOnceAMinute(String topic, String message) {
        if (acquireWarningPermit(topic)) {
            warning(message);
        }
    }

    /** As {@link #warnOnceAMinute(String, String)}, with the stack trace of {@code cause}. */
    public void warnOnceAMinute(String topic, String message, Throwable cause) {
        if (acquireWarningPermit(topic)) {
            warning(message, cause);
        }
    }

    private synchronized boolean acquireWarningPermit(String topic) {
        long now = clock.nanoTime();
        Long last = lastWarningNanos.get(topic);
        if (last != null && now - last < TimeUnit.MINUTES.toNanos(1)) {
            return false;
        }
        lastWarningNanos.put(topic, now);
        return true;
    }

    /** Escapes control characters, so that a user's text can neither end a line nor hide one. */
    public static String escapeControls(String text) {
        var line = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            if (Character.isISOControl(character)) {
                line.append("\\x").append(HexFormat.of().toHexDigits((byte) character));
            } else {
                line.append(character);
            }
        }
        return line.toString();
    }

    public void write(LogLevel level, String message) {
        if (level.compareTo(threshold) >= 0) {
            emit(level, escapeControls(message));
        }
    }

    private synchronized void emit(LogLevel level, String text) {
        if (!fileName.isEmpty()) {
            try {
                appendToFile(format(level, text));
            } catch (IOException _) {
                // A full disk must not stop the server, and there is nowhere left to report it.
            }
        } else if (console != null) {
            console.writeBytes(format(level, text));
            console.flush();
        } else {
            System.getLogger("dev.aerie.redis").log(level.systemLevel, text);
        }
        syslog.write(level, text);
    }

    /** Opens the file for each line, so that it can be rotated without signalling the server. */
    private void appendToFile(byte[] line) throws IOException {
        Files.write(settings.resolve(fileName), line, CREATE, APPEND);
    }

    private byte[] format(LogLevel level, String text) {
        return formatter.formatLine(clock.unixMillis(), role, level, text).getBytes(UTF_8);
    }
}
