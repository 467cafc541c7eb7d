package io.holdfast.wildfly.features;

import java.io.Serializable;

/** A class that only the application's class loader has. */
public record Parcel(Serializable content) implements Serializable {}
