package net.openhft.chronicle.hash;

import net.openhft.chronicle.bytes.BytesStore;

/**
 * A Chronicle Map's counters. Chronicle looks for a class of this name and, finding none, runs javac to make one, which
 * costs each start two seconds of CPU. This one keeps the counters in fields, so it suits only maps held in memory.
 */
public final class VanillaGlobalMutableState$$Native implements VanillaGlobalMutableState {
    private BytesStore<?, ?> store = BytesStore.empty();
    private long offset;
    private int allocatedExtraTierBulks;
    private long firstFreeTierIndex;
    private long extraTiersInUse;
    private long segmentHeadersOffset;
    private long dataStoreSize;

    @Override
    public int getAllocatedExtraTierBulks() {
        return allocatedExtraTierBulks;
    }

    @Override
    public void setAllocatedExtraTierBulks(int value) {
        allocatedExtraTierBulks = value;
    }

    @Override
    public long getFirstFreeTierIndex() {
        return firstFreeTierIndex;
    }

    @Override
    public void setFirstFreeTierIndex(long value) {
        firstFreeTierIndex = value;
    }

    @Override
    public long getExtraTiersInUse() {
        return extraTiersInUse;
    }

    @Override
    public void setExtraTiersInUse(long value) {
        extraTiersInUse = value;
    }

    @Override
    public long getSegmentHeadersOffset() {
        return segmentHeadersOffset;
    }

    @Override
    public void setSegmentHeadersOffset(long value) {
        segmentHeadersOffset = value;
    }

    @Override
    public long getDataStoreSize() {
        return dataStoreSize;
    }

    @Override
    public void setDataStoreSize(long value) {
        dataStoreSize = value;
    }

    @Override
    public long addDataStoreSize(long addition) {
        dataStoreSize += addition;
        return dataStoreSize;
    }

    @Override
    public void bytesStore(BytesStore store, long offset, long length) {
        this.store = store;
        this.offset = offset;
    }

    @Override
    public BytesStore<?, ?> bytesStore() {
        return store;
    }

    @Override
    public long offset() {
        return offset;
    }

    @Override
    public long maxSize() {
        return Long.BYTES;
    }
}
