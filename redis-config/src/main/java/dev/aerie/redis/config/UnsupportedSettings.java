package dev.aerie.redis.config;

import static dev.aerie.redis.api.setting.Setting.Trait.HIDDEN;
import static dev.aerie.redis.api.setting.Setting.Trait.IMMUTABLE;
import static dev.aerie.redis.api.setting.Setting.Trait.SENSITIVE;

import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.setting.Syntax;
import java.util.List;

/**
 * Settings that enable a protection or a client-visible feature that Aerie lacks. Ignoring one
 * would mislead the operator, so any value but the default is rejected.
 */
final class UnsupportedSettings {

    /** Accepts only {@code value}, which leaves {@code feature} disabled. */
    private record DisabledSyntax(String value, String feature) implements Syntax<String> {
        @Override
        public String parse(String text, String current) {
            if (!text.equalsIgnoreCase(value)) {
                throw new SettingException(
                        "this server has no %s, so the only value is \"%s\""
                                .formatted(feature, value));
            }
            return value;
        }

        @Override
        public boolean takesSeveralWords() {
            return true;
        }
    }

    private UnsupportedSettings() {}

    static void declareIn(Settings settings) {
        List.of(
                        createDisabled("socket-mark-id", "0", "socket marks").with(IMMUTABLE),
                        createDisabled("tls-groups", "", "choice of TLS key exchange groups"),
                        createDisabled("tls-alt-cert-file", "", "second TLS certificate"),
                        createDisabled("tls-alt-key-file", "", "second TLS certificate"),
                        createDisabled("tls-alt-key-file-pass", "", "second TLS certificate")
                                .with(SENSITIVE),
                        createDisabled(
                                "tls-auto-reload-interval", "0", "periodic reload of TLS files"),
                        createDisabled("import-mode", "no", "import mode"),
                        createDisabled("priority-subnets", "", "connection priorities"),
                        createDisabled("maxclients-reserved", "0", "reserved connections"),
                        createDisabled(
                                "maxmemory-scripts", "0", "memory limit for the script cache"),
                        createDisabled("hash-seed", "", "fixed hash seed").with(IMMUTABLE),
                        createDisabled("client-default-resp", "2", "RESP3 without HELLO")
                                .with(HIDDEN, IMMUTABLE),
                        createDisabled("cluster-databases", "1", "databases in cluster mode")
                                .with(IMMUTABLE),
                        createDisabled(
                                "cluster-announce-client-ipv4",
                                "",
                                "separate client address in cluster mode"),
                        createDisabled(
                                "cluster-announce-client-ipv6",
                                "",
                                "separate client address in cluster mode"),
                        createDisabled(
                                "cluster-announce-client-port",
                                "0",
                                "separate client address in cluster mode"),
                        createDisabled(
                                "cluster-announce-client-tls-port",
                                "0",
                                "separate client address in cluster mode"),
                        createDisabled("rdma-port", "0", "RDMA transport"),
                        createDisabled("rdma-bind", "", "RDMA transport"))
                .forEach(settings::declare);
    }

    static void rejectSentinel(List<Directive> directives) {
        if (!directives.isEmpty()) {
            throw directives
                    .getFirst()
                    .createError("this server has no Sentinel mode; run redis-server --sentinel");
        }
    }

    private static Setting<String> createDisabled(String name, String value, String feature) {
        return Setting.of(name, value, new DisabledSyntax(value, feature))
                .summary("Any other value is rejected.");
    }
}
