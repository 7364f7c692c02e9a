import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.commands.DataCommands;
import org.jspecify.annotations.NullMarked;

/** The data commands. */
@NullMarked
module dev.aerie.redis.commands {
    requires dev.aerie.redis.api;
    requires com.dynatrace.hash4j;
    requires org.agrona;

    provides CommandModule with
            DataCommands;
}
