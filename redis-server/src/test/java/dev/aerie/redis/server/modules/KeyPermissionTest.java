package dev.aerie.redis.server.modules;

import dev.aerie.redis.api.Command;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checks of keys that a command's arguments do not name. */
class KeyPermissionTest extends ModuleTest {
    @ParameterizedTest
    @CsvSource({
        "~*,          doc:, 111",
        "~doc:*,      doc:, 111",
        "~d?c*,       doc:, 111",
        "~*:*,        doc:, 111",
        "%R~doc:*,    doc:, 110",
        "%W~doc:*,    doc:, 001",
        "~doc:,       doc:, 100",
        "~*:,         doc:, 100",
        "~doc[:*,     doc:, 100",
        "~doc:1*,     doc:, 000",
        "(~doc:*),    doc:, 000"
    })
    void permissionsFollowTheKeyPatterns(String rule, String name, String expected) {
        start(registrar ->
                registrar.add(
                        Command.named("check")
                                .arity(2)
                                .handler((call, _, reply) -> {
                                    reply.array(3);
                                    reply.oneIf(call.mayReadKey(call.arg(1)));
                                    reply.oneIf(call.mayReadKeysWithPrefix(call.arg(1)));
                                    reply.oneIf(call.mayWriteKeysWithPrefix(call.arg(1)));
                                })));
        client.run("ACL SETUSER user on nopass +@all " + rule, "AUTH user any");
        client.send("CHECK " + name)
                .expectArray(expected.chars().mapToObj(digit -> digit - '0').toArray());
    }
}
