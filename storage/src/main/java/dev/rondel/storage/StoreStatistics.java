package dev.rondel.storage;

/**
 * What a {@link LogStore} holds, and what it has done since it opened.
 *
 * @param bytesAppended bytes added to the log, by writes and by compaction
 * @param liveBytes bytes of the log that hold current objects
 * @param logBytes bytes of the log in use, without the zeroes that wait to be written over
 * @param diskBytes the size of all the store's files
 */
public record StoreStatistics(
        long bytesAppended, long liveBytes, long logBytes, long diskBytes, long fsyncs, long damageCount) {}
