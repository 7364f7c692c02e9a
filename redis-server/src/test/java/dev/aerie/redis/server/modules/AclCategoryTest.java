package dev.aerie.redis.server.modules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.testkit.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AclCategoryTest extends ModuleTest {
    private static final CommandModule MODULE =
            new CommandModule() {
                @Override
                public String name() {
                    return "greeter";
                }

                @Override
                public void install(Registrar registrar) {
                    registrar.addInCategory("Greeting", createCommand("hi"), createCommand("hey"));
                    registrar.add(createCommand("bye"));
                }
            };

    private static Command createCommand(String name) {
        return Command.named(name).flags(Flag.FAST).handler((_, _, reply) -> reply.ok());
    }

    @Test
    void categoryIsListedWithItsCommands() {
        start(MODULE);
        assertThat(client.call("ACL CAT").texts())
                .startsWith("keyspace")
                .endsWith("scripting", "greeting");
        client.send("ACL CAT GREETING").expectArray("hi", "hey");
        client.send("COMMAND LIST FILTERBY ACLCAT greeting").expectUnordered("hi", "hey");
        assertThat(client.call("COMMAND INFO hi").toString())
                .containsSubsequence("@fast", "@greeting");
    }

    @Test
    void categoryWorksInTheConfigurationInAnAclFileAndInSetUser(@TempDir Path directory)
            throws IOException {
        String rules = "user guest on nopass +@greeting -hey";
        Path file =
                Files.writeString(
                        directory.resolve("users.acl"), rules + "\nuser default on nopass +@all");
        for (String setting : List.of(rules, "aclfile " + file)) {
            start(MODULE, setting);
            Client guest = server.connect().run("AUTH guest any");
            guest.send("HI")
                    .expectOk()
                    .send("HEY")
                    .expectErrorStarting("NOPERM")
                    .send("BYE")
                    .expectErrorStarting("NOPERM");
            client.run("ACL SETUSER guest +@all -@GREETING");
            guest.send("HI").expectErrorStarting("NOPERM").send("BYE").expectOk();
        }
    }

    @Test
    void categoryIsRemovedWithItsModule() {
        start(MODULE, "enable-module-command yes");
        client.run("MODULE UNLOAD greeter")
                .send("ACL CAT greeting")
                .expectError("ERR Unknown category 'greeting'");
        client.send("ACL SETUSER guest +@greeting").expectErrorStarting("ERR Error in ACL SETUSER");
    }

    @ParameterizedTest
    @ValueSource(strings = {"all", "READ", "two words", ""})
    void invalidOrBuiltInNameIsRejected(String name) {
        assertThatThrownBy(() ->
                        start(registrar -> registrar.addInCategory(name, createCommand("hi"))))
                .hasMessageContaining("ACL category");
    }
}
