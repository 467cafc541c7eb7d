/**
 * What others ask of the master, and its answers, as stored values: an operator's requests and their replies, and a
 * standby's reports and their notices. May use the store. Runs on any thread.
 */
@NullMarked
package io.holdfast.internal.request;

import org.jspecify.annotations.NullMarked;
