package dev.baton.transfer.spi;

import dev.baton.transfer.TransferConfig;

/**
 * What the engine gives a backend.
 *
 * @param node a hint for {@link PeerInfo#node()} to be compared with
 */
public record BackendContext(TransferConfig config, String node, RegionTable regions) {}
