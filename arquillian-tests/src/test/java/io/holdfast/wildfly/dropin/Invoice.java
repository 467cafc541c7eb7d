package io.holdfast.wildfly.dropin;

import java.io.Serializable;

/** A class of the application's own. */
public record Invoice(String number) implements Serializable {}
