package io.holdfast.internal.store;

/**
 * What a Store takes of a disk that this process can see.
 *
 * @param held the bytes of what it keeps
 * @param room how many more the disk could take now; negative if it lacks even what the Store needs to work
 */
public record DiskUse(long held, long room) {}
