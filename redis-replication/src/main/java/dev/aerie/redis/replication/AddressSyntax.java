package dev.aerie.redis.replication;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Syntax;
import dev.aerie.redis.replication.replica.PrimaryAddress;
import java.util.List;
import java.util.Optional;

/** The value of {@code replicaof}: a host and a port, or nothing. */
final class AddressSyntax implements Syntax<Optional<PrimaryAddress>> {
    @Override
    public Optional<PrimaryAddress> parse(String text, Optional<PrimaryAddress> current) {
        if (text.isEmpty() || text.equalsIgnoreCase("no one")) {
            return Optional.empty();
        }
        String[] words = text.split(" ", -1);
        if (words.length != 2) {
            throw new SettingException("wrong number of arguments");
        }
        long port = Longs.parse(Bytes.of(words[1]));
        if (port < 0 || port > 65_535) {
            throw new SettingException("Invalid master port");
        }
        if (!PrimaryAddress.isValidHost(words[0])) {
            throw new SettingException(PrimaryAddress.INVALID_HOST_ERROR);
        }
        return Optional.of(new PrimaryAddress(words[0], (int) port));
    }

    @Override
    public String format(Optional<PrimaryAddress> value) {
        return value.map(address -> address.host() + " " + address.port()).orElse("");
    }

    @Override
    public boolean takesSeveralWords() {
        return true;
    }

    @Override
    public List<List<String>> directives(Optional<PrimaryAddress> value) {
        return value.stream()
                .map(address -> List.of(address.host(), Integer.toString(address.port())))
                .toList();
    }
}
