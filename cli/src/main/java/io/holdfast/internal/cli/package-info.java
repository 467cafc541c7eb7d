/**
 * The command line, with a method or a class for each command. May use admin, console, migrate and the JMS API. Runs on the main
 * thread.
 */
@NullMarked
package io.holdfast.internal.cli;

import org.jspecify.annotations.NullMarked;
