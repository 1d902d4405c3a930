package dev.rondel.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.rocksdb.AbstractEventListener;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.IndexType;
import org.rocksdb.LRUCache;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;

/** RocksDB's options: memory that stays bounded, and point reads that cost about the same at any size. */
final class RocksSettings implements AutoCloseable {
    private static final long MB = 1 << 20;

    /** Named here, so that a newer RocksDB does not change what is stored unasked. */
    private static final int TABLE_FORMAT = 7;

    private final LRUCache cache = new LRUCache(64 * MB, 2, false, 0.5);
    private final BloomFilter filter = new BloomFilter(10);
    final Options options;

    RocksSettings(boolean create, AbstractEventListener listener) {
        options = new Options()
                .setCreateIfMissing(create)
                .setListeners(List.of(listener))
                .setAvoidFlushDuringShutdown(true)
                .setWriteBufferSize(16 * MB)
                .setMaxWriteBufferNumber(4)
                .setMemtablePrefixBloomSizeRatio(0.02)
                .setMemtableWholeKeyFiltering(true)
                .setMemtableMaxRangeDeletions(256)
                .setCompressionType(CompressionType.LZ4_COMPRESSION)
                .setTargetFileSizeBase(32 * MB)
                .setMaxBytesForLevelBase(128 * MB)
                // A stalled write stalls the loop, so RocksDB may fall far behind before it stalls one.
                .setLevel0SlowdownWritesTrigger(48)
                .setLevel0StopWritesTrigger(96)
                .setBytesPerSync(MB)
                .setMaxFileOpeningThreads(1)
                .setMaxLogFileSize(MB)
                .setKeepLogFileNum(2)
                .setStatsDumpPeriodSec(0)
                .setTableFormatConfig(new BlockBasedTableConfig()
                        .setFormatVersion(TABLE_FORMAT)
                        .setBlockCache(cache)
                        .setFilterPolicy(filter)
                        .setIndexType(IndexType.kTwoLevelIndexSearch)
                        .setPartitionFilters(true)
                        .setCacheIndexAndFilterBlocks(true)
                        .setCacheIndexAndFilterBlocksWithHighPriority(true)
                        .setPinL0FilterAndIndexBlocksInCache(true)
                        .setMetadataBlockSize(16 << 10)
                        .setPinTopLevelIndexAndFilter(true));
        options.setAllowFAllocate(false);
    }

    /** Left to itself, RocksDB deletes its unpacked library only at a normal exit. A loaded one needs no file. */
    static void loadLibrary() throws IOException {
        Path unpacked = Files.createTempDirectory("rondel-rocksdb");
        try {
            NativeLibraryLoader.getInstance().loadLibrary(unpacked.toString());
            RocksDB.loadLibrary();
        } finally {
            for (Path file : Disk.list(unpacked)) Files.delete(file);
            Files.delete(unpacked);
        }
    }

    @Override
    public void close() {
        options.close();
        filter.close();
        cache.close();
    }
}
