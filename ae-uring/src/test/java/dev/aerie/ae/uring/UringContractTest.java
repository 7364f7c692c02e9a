package dev.aerie.ae.uring;

import dev.aerie.ae.testkit.BackendContract;

final class UringContractTest extends BackendContract {
    UringContractTest() {
        super("io_uring");
    }
}
