package dev.aerie.redis.replication.replica;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The primary has sent a command or a snapshot that this server cannot apply. */
final class ApplyException extends IOException {
    ApplyException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
