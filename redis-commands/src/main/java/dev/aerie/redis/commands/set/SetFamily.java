package dev.aerie.redis.commands.set;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.SetValue;
import dev.aerie.redis.commands.memberexpiry.MemberExpiryCommands;
import dev.aerie.redis.commands.memberexpiry.MemberKind;

/** Registers the set commands. */
public final class SetFamily {
    static final KeyEvent SADD = KeyEvent.set("sadd");
    static final String PER_MEMBER_COMPLEXITY = "O(N) for N members given";

    private SetFamily() {}

    public static void install(Registrar registrar) {
        SetMemberCommands.install(registrar);
        SetRandomCommands.install(registrar);
        SetOperationCommands.install(registrar);
        new SetCardinalityCommands().install(registrar);
        new MemberExpiryCommands(MemberKind.SET_MEMBER).install(registrar);
        new SaddexCommand().install(registrar);
    }

    static CommandBuilder declareCommand(String name, int arity, String since) {
        return Command.named(name).arity(arity).since(since).acl(Category.SET).complexity("O(1)");
    }

    static void replyMembers(SetValue set, Reply reply) {
        reply.set(SetExpiration.countLiveMembers(set));
        set.sendAll(reply);
    }
}
