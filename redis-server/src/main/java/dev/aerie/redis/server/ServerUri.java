package dev.aerie.redis.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.aerie.redis.config.Configuration;
import dev.aerie.redis.config.SettingRegistry;
import java.net.URI;
import java.net.URLEncoder;
import java.util.List;
import java.util.Objects;

/** Derives the URI that clients connect with from a server's current settings. */
final class ServerUri {
    private final SettingRegistry settings;
    private final String initialRequiredPassword;

    /**
     * The last {@code >password} rule of the default user, of which the server keeps a hash only.
     */
    private final String declaredPassword;

    ServerUri(SettingRegistry settings, Configuration configuration) {
        this.settings = settings;
        initialRequiredPassword = getValue("requirepass").toString();
        declaredPassword =
                configuration.directives().stream()
                        .filter(directive -> directive.name().equals("user"))
                        .map(directive -> directive.arguments())
                        .filter(arguments -> arguments.indexOf("default") == 0)
                        .flatMap(List::stream)
                        .filter(rule -> rule.startsWith(">"))
                        .reduce("", (_, rule) -> rule.substring(1));
    }

    URI format() {
        boolean hasPlainPort = !getValue("port").equals(0);
        if (!hasPlainPort && getValue("tls-port").equals(0)) {
            throw new IllegalStateException("The server has no TCP port: use connect()");
        }
        String address = getHost() + ":" + getValue(hasPlainPort ? "port" : "tls-port");
        return URI.create((hasPlainPort ? "redis://" : "rediss://") + formatUserInfo() + address);
    }

    private String formatUserInfo() {
        String required = getValue("requirepass").toString();
        String password =
                declaredPassword.isEmpty() || !required.equals(initialRequiredPassword)
                        ? required
                        : declaredPassword;
        return password.isEmpty()
                ? ""
                : "default:" + URLEncoder.encode(password, UTF_8).replace("+", "%20") + "@";
    }

    /** Returns 127.0.0.1 if {@code bind} covers it, and otherwise the first bind address. */
    private String getHost() {
        List<String> addresses =
                ((List<?>) getValue("bind"))
                        .stream()
                                .map(address -> address.toString().replaceFirst("^-", ""))
                                .toList();
        if (addresses.isEmpty()
                || addresses.stream().anyMatch(List.of("127.0.0.1", "*", "0.0.0.0")::contains)) {
            return "127.0.0.1";
        }
        String host = addresses.getFirst().replaceFirst("^::\\*?$", "::1");
        return host.contains(":") ? "[" + host + "]" : host;
    }

    private Object getValue(String name) {
        return Objects.requireNonNull(settings.find(name)).get();
    }
}
