package dev.aerie.redis.commands.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.aerie.redis.testkit.Client;
import dev.aerie.redis.testkit.Frame;
import dev.aerie.redis.testkit.PropagationRecordingServer;
import dev.aerie.redis.testkit.ServerTest;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Replaying a server's propagated commands must reproduce its stream, even with another node size.
 */
class StreamReplayTest extends ServerTest {
    private static final int STEPS = 500;
    private static final Pattern CHOICE = Pattern.compile("\\((.*?)\\)");
    private static final List<String> COMMANDS =
            List.of(
                    "XADD s * f v",
                    "XADD s * g w",
                    "XADD s (KEEPREF|DELREF|ACKED) MAXLEN (=|~) (5|20) * f v",
                    "XTRIM s MINID (=|~) ID (KEEPREF|DELREF|ACKED)",
                    "XREADGROUP GROUP (g|h) (a|b|c) COUNT (1|3) (NOACK|COUNT 2) STREAMS s >",
                    "XREADGROUP GROUP (g|h) (a|b|c) COUNT (1|3) CLAIM (0|3) STREAMS s >",
                    "XNACK s (g|h) (SILENT|FAIL|FATAL) IDS 2 ID ID (FORCE|RETRYCOUNT 4)",
                    "XCLAIM s (g|h) (a|b|c) (0|3) ID ID (FORCE|JUSTID|IDLE 2|LASTID ID)",
                    "XAUTOCLAIM s (g|h) (a|b|c) (0|3) ID COUNT 2",
                    "(XDEL s|XACK s g|XACK s h) ID",
                    "(XDELEX s|XACKDEL s g) (KEEPREF|DELREF|ACKED) IDS 2 ID ID",
                    "XGROUP (DELCONSUMER s g a|SETID s h ID|CREATECONSUMER s h c)");

    @Override
    protected String[] getSettings() {
        return new String[] {"stream-node-max-entries 7"};
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void replayRebuildsEntriesGroupsAndPendingLists(int seed) throws IOException {
        var random = new SplittableRandom(seed);
        try (var primary = new PropagationRecordingServer(clock);
                var writer = new Client(primary.port())) {
            writer.run("CONFIG SET stream-node-max-entries 3");
            writer.run("XGROUP CREATE s g 0 MKSTREAM", "XGROUP CREATE s h 0");
            for (int step = 0; step < STEPS; step++) {
                String command = generateCommand(random);
                writer.run(command);
                clock.advanceMillis(random.nextInt(2));
                primary.drainWrites().forEach(client::run);
                assertThat(getStreamState(client)).as(command).isEqualTo(getStreamState(writer));
            }
        }
    }

    private String generateCommand(SplittableRandom random) {
        String command =
                CHOICE.matcher(COMMANDS.get(random.nextInt(COMMANDS.size())))
                        .replaceAll(choice -> {
                            String[] options = choice.group(1).split("\\|", -1);
                            return options[random.nextInt(options.length)];
                        });
        return Pattern.compile("\\bID\\b")
                .matcher(command)
                .replaceAll(_ -> Long.toString(clock.unixMillis() - random.nextInt(20)));
    }

    private static List<Frame> getStreamState(Client server) {
        Frame stream = server.call("XINFO STREAM s");
        return List.of(
                stream.field("entries-added"),
                stream.field("max-deleted-entry-id"),
                server.call("XRANGE s - +"),
                server.call("XINFO GROUPS s"),
                server.call("XPENDING s g - + 999"),
                server.call("XPENDING s h - + 999"));
    }
}
