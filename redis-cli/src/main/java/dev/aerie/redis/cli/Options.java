package dev.aerie.redis.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The flags of {@code aerie-cli}, which are redis-cli's, and the command after them. */
final class Options {
    static final String USAGE =
            """
            Usage: aerie-cli [OPTIONS] [COMMAND [ARGUMENT ...]]

            Runs COMMAND. Without one, it runs each line of standard input, or shows a prompt.

              -h HOST, -p PORT      The server; by default 127.0.0.1 and 6379
              -s PATH               A Unix socket instead
              -u URI                redis://user:password@host:port/db, or rediss:// for TLS
              -t SECONDS            The timeout of connecting; by default none
              --user NAME           The ACL user
              -a, --pass PASSWORD   The password. REDISCLI_AUTH is safer: ps does not show it
              --askpass             Ask for the password
              --no-auth-warning     Do not warn about a password in the arguments
              -n NUMBER             The database
              -2, -3                RESP2, the default, or RESP3
              -c                    Follow a cluster's MOVED and ASK redirects

              --tls                 Use TLS, and verify the server's certificate and name
              --cacert FILE, --cacertdir DIRECTORY
                                    The trusted authorities; by default the JDK's
              --cert FILE, --key FILE
                                    The client's certificate and private key
              --sni NAME            The name to request and verify, instead of HOST
              --no-verify-hostname  Verify the certificate, but not its name
              --insecure            Verify nothing

              -x                    Read the last argument from standard input
              --quoted-input        Unquote the arguments, as in '"\\xff"'
              -r COUNT, -i SECONDS  Repeat the command, with -1 without end, at this interval
              -e                    Exit with 1 at the first error reply
              --raw, --no-raw       Print values as they are, or typed and quoted. By default
                                    they are quoted if the output is a terminal
              -v, --version
              --help\
            """;

    static final int MAX_PORT = 65_535;

    String host = "127.0.0.1";
    int port = 6379;
    @Nullable Path socket;
    int connectTimeoutMillis;
    @Nullable String user;
    @Nullable String password;
    boolean asksPassword;
    boolean warnsAboutPassword = true;
    int database;
    boolean usesResp3;
    boolean followsRedirects;

    boolean usesTls;
    @Nullable Path authoritiesFile;
    @Nullable Path authoritiesDirectory;
    @Nullable Path certificateFile;
    @Nullable Path keyFile;
    @Nullable String serverName;
    boolean verifiesName = true;
    boolean verifiesCertificate = true;

    boolean readsLastArgument;
    boolean unquotesArguments;
    int repeatCount = 1;
    int intervalMillis;
    boolean exitsOnError;
    @Nullable Boolean isRaw;
    boolean showsHelp;
    boolean showsVersion;
    final Deque<String> command;

    /** Parses {@code arguments}, or throws {@link IllegalArgumentException}. */
    Options(List<String> arguments) {
        command = new ArrayDeque<>(arguments);
        while (!command.isEmpty() && command.getFirst().startsWith("-")) {
            parseFlag(command.remove());
        }
        if (keyFile != null && certificateFile == null) {
            throw new IllegalArgumentException("--key needs --cert");
        }
        if (!usesTls
                && (authoritiesFile != null
                        || authoritiesDirectory != null
                        || certificateFile != null)) {
            throw new IllegalArgumentException("--cacert, --cacertdir and --cert need --tls");
        }
    }

    private void parseFlag(String flag) {
        switch (flag) {
            case "-h" -> {
                showsHelp |= command.isEmpty();
                host = Objects.requireNonNullElse(command.poll(), host);
            }
            case "-p" -> port = parseInteger(flag, takeValue(flag), 1, MAX_PORT);
            case "-s" -> socket = Path.of(takeValue(flag));
            case "-u" -> parseUri(takeValue(flag));
            case "-t" -> connectTimeoutMillis = takeMillis(flag);
            case "--user" -> user = takeValue(flag);
            case "-a", "--pass" -> password = takeValue(flag);
            case "--askpass" -> asksPassword = true;
            case "--no-auth-warning" -> warnsAboutPassword = false;
            case "-n" -> database = parseInteger(flag, takeValue(flag), 0, Integer.MAX_VALUE);
            case "-2", "-3" -> usesResp3 = flag.equals("-3");
            case "-c" -> followsRedirects = true;
            case "--tls" -> usesTls = true;
            case "--cacert" -> authoritiesFile = Path.of(takeValue(flag));
            case "--cacertdir" -> authoritiesDirectory = Path.of(takeValue(flag));
            case "--cert" -> certificateFile = Path.of(takeValue(flag));
            case "--key" -> keyFile = Path.of(takeValue(flag));
            case "--sni" -> serverName = takeValue(flag);
            case "--no-verify-hostname" -> verifiesName = false;
            case "--insecure" -> verifiesCertificate = false;
            case "-x" -> readsLastArgument = true;
            case "--quoted-input" -> unquotesArguments = true;
            case "-r" -> repeatCount = parseInteger(flag, takeValue(flag), -1, Integer.MAX_VALUE);
            case "-i" -> intervalMillis = takeMillis(flag);
            case "-e" -> exitsOnError = true;
            case "--raw", "--no-raw" -> isRaw = flag.equals("--raw");
            case "--help" -> showsHelp = true;
            case "-v", "--version" -> showsVersion = true;
            default -> throw new IllegalArgumentException("Unknown option '" + flag + "'");
        }
    }

    /** {@link java.net.URI} would reject the host names with underscores that containers have. */
    private void parseUri(String uri) {
        Matcher parts =
                Pattern.compile(
                                "(?i)(?:redis|valkey)(?<tls>s)?://(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?"
                                        + "(?:\\[(?<ipv6>[^]]+)]|(?<host>[^:/@?#]+))?(?::(?<port>[0-9]+))?(?:/(?<db>[0-9]+)?)?")
                        .matcher(uri);
        if (!parts.matches()) { // the message omits the URI, which may hold a password
            throw new IllegalArgumentException("-u expects redis://user:password@host:port/db");
        }
        usesTls |= parts.group("tls") != null;
        if (parts.group("user") != null && !parts.group("user").isEmpty()) {
            user = decodePercent(parts.group("user"));
        }
        if (parts.group("password") != null) {
            password = decodePercent(parts.group("password"));
        }
        host =
                Objects.requireNonNullElse(
                        parts.group("ipv6"), Objects.requireNonNullElse(parts.group("host"), host));
        if (parts.group("port") != null) {
            port = parseInteger("The port of -u", parts.group("port"), 1, MAX_PORT);
        }
        if (parts.group("db") != null) {
            database = parseInteger("The database of -u", parts.group("db"), 0, Integer.MAX_VALUE);
        }
    }

    private static String decodePercent(String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException _) {
            throw new IllegalArgumentException("-u has a % without two hex digits. Write % as %25");
        }
    }

    private String takeValue(String flag) {
        if (command.isEmpty()) {
            throw new IllegalArgumentException(flag + " needs a value");
        }
        return command.remove();
    }

    private int takeMillis(String flag) {
        String seconds = takeValue(flag);
        if (!seconds.matches("[0-9]{1,6}|[0-9]{0,6}\\.[0-9]+")) {
            throw new IllegalArgumentException(flag + " expects seconds, got '" + seconds + "'");
        }
        return (int) Math.ceil(Double.parseDouble(seconds) * 1_000);
    }

    private static int parseInteger(String name, String text, int min, int max) {
        if (!text.matches("-?[0-9]{1,18}")
                || Long.parseLong(text) < min
                || Long.parseLong(text) > max) {
            throw new IllegalArgumentException(
                    name + " expects a number from " + min + " to " + max + ", got '" + text + "'");
        }
        return Integer.parseInt(text);
    }
}
