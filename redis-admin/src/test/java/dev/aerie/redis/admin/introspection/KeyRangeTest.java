package dev.aerie.redis.admin.introspection;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.KeyFlag;
import org.junit.jupiter.api.Test;

class KeyRangeTest {
    @Test
    void neighbouringKeysMakeOneRange() {
        assertThat(range(command())).isEqualTo(new KeyRange(0, 0, 0, false));
        assertThat(range(command().keys(1, -1, 2))).isEqualTo(new KeyRange(1, -1, 2, false));
        assertThat(range(command().key(1).key(2))).isEqualTo(new KeyRange(1, 2, 1, false));
        assertThat(range(command().key(2).keys(3, -1, 1))).isEqualTo(new KeyRange(2, -1, 1, false));
    }

    @Test
    void otherKeysAreMovable() {
        assertThat(range(command().countedKeys(1))).isEqualTo(new KeyRange(0, 0, 0, true));
        assertThat(range(command().key(1).countedKeys(2))).isEqualTo(new KeyRange(1, 1, 1, true));
        assertThat(range(command().key(1).key(3))).isEqualTo(new KeyRange(1, 1, 1, true));
        assertThat(range(command().key(3, KeyFlag.INCOMPLETE)))
                .isEqualTo(new KeyRange(3, 3, 1, true));
    }

    private static CommandBuilder command() {
        return Command.named("example");
    }

    private static KeyRange range(CommandBuilder command) {
        return KeyRange.of(command.handler((_, _, reply) -> reply.ok()).keySpecs());
    }
}
