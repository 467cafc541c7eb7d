package io.holdfast.internal.admin;

/**
 * A live node.
 *
 * @param release empty on a journal, which does not record it
 */
public record NodeInfo(String name, String release, boolean canBeMaster) {}
