package dev.baton.transfer.ucx;

class UcxOverTcpTest extends UcxContract {
    UcxOverTcpTest() {
        super("tcp", "tcp/lo");
    }
}
