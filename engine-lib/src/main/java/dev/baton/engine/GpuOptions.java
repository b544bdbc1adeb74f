package dev.baton.engine;

import java.util.List;

/**
 * Where a model's layers go. Without a GPU, both values are ignored.
 *
 * @param layers how many go to GPUs; negative for all
 * @param tensorSplit each GPU's share of them, such as 3 and 1; empty to share by free memory
 */
public record GpuOptions(int layers, List<Float> tensorSplit) {
    public static final GpuOptions ALL_LAYERS = new GpuOptions(-1, List.of());

    public GpuOptions {
        tensorSplit = List.copyOf(tensorSplit);
        if (tensorSplit.stream().anyMatch(share -> !Float.isFinite(share) || share < 0)) {
            throw new EngineException("The tensor split is " + tensorSplit + ".", "Give shares of 0 or more.");
        }
    }
}
