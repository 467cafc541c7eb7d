package io.holdfast.wildfly.dropin;

import java.io.Serializable;

/** Stands for a class of a library that the application bundles. */
public record Bundled(String text) implements Serializable {}
