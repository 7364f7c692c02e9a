import org.jspecify.annotations.NullMarked;

/** The command-line client, {@code aerie-cli}. */
@NullMarked
module dev.aerie.redis.cli {
    requires dev.aerie.ae.tls;
    requires dev.aerie.redis.protocol;
    requires org.jline.reader;
}
