package dev.baton.transfer.spi;

/** Copies between host memory and a GPU region of this process. Called from any thread; returns when the copy is done. */
public interface DeviceCopier {
    void toDevice(long hostAddress, Memory device, long offset, long length);

    void toHost(Memory device, long offset, long hostAddress, long length);
}
