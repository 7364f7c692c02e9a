package dev.aerie.ae.testkit;

import org.junit.jupiter.api.Nested;

/**
 * Every rule of the event loop's contract, as JUnit tests. A backend runs them with a subclass that
 * passes its name. The tests are skipped, with the reason, where the system cannot run it, and so
 * are those of a {@link dev.aerie.ae.BackendFeature} that it lacks.
 */
public abstract class BackendContract {
    private final String backend;

    protected BackendContract(String backend) {
        this.backend = backend;
    }

    @Nested
    final class FileEvents extends FileEventContract {
        FileEvents() {
            super(BackendContract.this.backend);
        }
    }

    @Nested
    final class Timers extends TimerContract {
        Timers() {
            super(BackendContract.this.backend);
        }
    }

    @Nested
    final class Iterations extends IterationContract {
        Iterations() {
            super(BackendContract.this.backend);
        }
    }

    @Nested
    final class Threads extends ThreadContract {
        Threads() {
            super(BackendContract.this.backend);
        }
    }

    @Nested
    final class Sockets extends SocketContract {
        Sockets() {
            super(BackendContract.this.backend);
        }
    }

    @Nested
    final class Transfers extends TransferContract {
        Transfers() {
            super(BackendContract.this.backend);
        }
    }

    @Nested
    final class GatheringWrites extends GatheringContract {
        GatheringWrites() {
            super(BackendContract.this.backend);
        }
    }

    @Nested
    final class FileTransfers extends FileTransferContract {
        FileTransfers() {
            super(BackendContract.this.backend);
        }
    }

    @Nested
    final class HalfClose extends HalfCloseContract {
        HalfClose() {
            super(BackendContract.this.backend);
        }
    }

    @Nested
    final class Udp extends UdpContract {
        Udp() {
            super(BackendContract.this.backend);
        }
    }

    @Nested
    final class Closing extends ClosingContract {
        Closing() {
            super(BackendContract.this.backend);
        }
    }

    @Nested
    final class Resources extends ResourceContract {
        Resources() {
            super(BackendContract.this.backend);
        }
    }
}
