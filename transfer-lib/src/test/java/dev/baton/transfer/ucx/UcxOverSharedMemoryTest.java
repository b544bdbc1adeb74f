package dev.baton.transfer.ucx;

class UcxOverSharedMemoryTest extends UcxContract {
    /** TCP is allowed too, since UCX falls back to it silently when shared memory is set up wrongly. */
    UcxOverSharedMemoryTest() {
        super("sm,self,tcp", "(sysv|posix)/memory(, cma/memory)?");
    }
}
