package dev.baton.transfer.channel;

import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** A sender's credit. Slot n of its staging memory stands for slot n of whichever ring is in use. Thread-safe. */
final class SlotLedger {
    /** Neighbouring slots; or, with no slots, the one credit for a block that exceeds the ring. */
    record Credit(int firstSlot, int slots) {
        boolean oversize() {
            return slots == 0;
        }
    }

    private final long slotBytes;
    private final int slots;
    private final BitSet taken = new BitSet();
    private boolean oversizeTaken;

    SlotLedger(long slotBytes, int slots) {
        this.slotBytes = slotBytes;
        this.slots = slots;
    }

    /** The lowest run that fits, which keeps the high slots free for large blocks and the low ones warm in the cache. */
    synchronized @Nullable Credit tryTake(long size) {
        if (size > slotBytes * slots) {
            boolean free = !oversizeTaken;
            oversizeTaken = true;
            return free ? new Credit(0, 0) : null;
        }
        int needed = (int) Math.max(1, (size + slotBytes - 1) / slotBytes);
        for (int first = taken.nextClearBit(0); first + needed <= slots; ) {
            int obstacle = taken.nextSetBit(first);
            if (obstacle < 0 || obstacle >= first + needed) {
                taken.set(first, first + needed);
                return new Credit(first, needed);
            }
            first = taken.nextClearBit(obstacle);
        }
        return null;
    }

    synchronized void giveBack(Credit credit) {
        if (credit.oversize()) {
            oversizeTaken = false;
        } else {
            taken.clear(credit.firstSlot(), credit.firstSlot() + credit.slots());
        }
    }

    long offset(Credit credit) {
        return credit.firstSlot() * slotBytes;
    }
}
