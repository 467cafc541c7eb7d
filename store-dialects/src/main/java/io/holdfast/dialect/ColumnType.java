package io.holdfast.dialect;

/** The kinds of column that the tables have. A later release may add some, so fall back on {@link #standard()}. */
public enum ColumnType {
    /** 32 bits. */
    INTEGER("INTEGER"),
    /** 64 bits. */
    LONG("BIGINT"),
    /** From 1 to 64 visible ASCII characters, which may be part of a key. Keys are lower-case, so folding is harmless. */
    STRING_ID("VARCHAR(64)"),
    /** From 1 to 100 Unicode characters, or to 400 ASCII ones. It is never compared or indexed. */
    TEXT("VARCHAR(400)"),
    /** From none to 512 KiB, kept exactly, trailing zeros too. It is never compared or indexed. */
    BINARY("BLOB"),
    /** Up to 16,000,000 Unicode characters, which an INSERT can give as a literal. It is never compared or indexed. */
    LONG_TEXT("CLOB"),
    /** A primary key of 64 bits that the database fills in, in rising order within each session. */
    IDENTITY("BIGINT GENERATED ALWAYS AS IDENTITY");

    private final String standard;

    ColumnType(String standard) {
        this.standard = standard;
    }

    public String standard() {
        return standard;
    }
}
