package dev.aerie.ae.nio;

import dev.aerie.ae.testkit.BackendContract;

final class NioContractTest extends BackendContract {
    NioContractTest() {
        super("nio");
    }
}
