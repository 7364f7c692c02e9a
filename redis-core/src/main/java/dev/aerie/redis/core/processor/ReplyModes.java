package dev.aerie.redis.core.processor;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.client.Client.Mode;
import dev.aerie.redis.core.client.ClientRegistry;
import dev.aerie.redis.core.client.ClientSubcommands;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandTable;
import org.jspecify.annotations.Nullable;

/** CLIENT REPLY. A muted client's reply is written as usual, and then rolled back. */
public final class ReplyModes {
    private enum Muting {
        OFF,
        /** SKIP has been sent while the client was skipping already. */
        SKIP_AGAIN,
        SKIP
    }

    private final Client.Slot<Muting> slot;

    public ReplyModes(ClientRegistry clients, CommandTable commands) {
        slot = clients.createSlot(Muting.class);
        clients.onReset(client -> setMuting(client, null));
        commands.add(
                ClientSubcommands.declare("reply", 3, "3.2.0")
                        .summary(
                                "Enables or disables the connection's replies, or skips the next one.")
                        .syntax("ON|OFF|SKIP")
                        .handler(this::setReplyMode));
    }

    /** Drops the reply to a call of a client that was MUTED when the call began. */
    void afterCommand(Invocation call, long outputBefore) {
        Client client = call.client();
        if (client.is(Mode.MUTED)) {
            client.reply().rollBack(outputBefore);
            Muting muting = client.get(slot);
            if (muting == Muting.SKIP_AGAIN) {
                setMuting(client, Muting.SKIP);
            } else if (muting == Muting.SKIP && !client.is(Mode.SUSPENDED)) {
                setMuting(client, null);
            }
        }
    }

    /** Called when a suspended client's command has ended, and so has been skipped. */
    void afterWait(Client client) {
        if (client.get(slot) == Muting.SKIP) {
            setMuting(client, null);
        }
    }

    private void setReplyMode(Call call, Db db, Reply reply) {
        Client client = Client.of(call);
        boolean mutes = call.is(2, "OFF") || call.is(2, "SKIP");
        if (!mutes && !call.is(2, "ON")) {
            throw Errors.syntax();
        }
        Muting current = client.get(slot);
        if (!mutes) {
            setMuting(client, null);
        } else if (call.is(2, "OFF") || current == Muting.OFF) {
            setMuting(client, Muting.OFF);
        } else {
            setMuting(client, current == null ? Muting.SKIP : Muting.SKIP_AGAIN);
        }
        if (!mutes || !call.canBlock()) { // EXEC's array must have an element for each command
            reply.ok();
        }
    }

    private void setMuting(Client client, @Nullable Muting muting) {
        client.put(slot, muting);
        client.set(Mode.MUTED, muting != null);
    }
}
