package jdk.test.whitebox.code;

import jdk.test.whitebox.WhiteBox;

/** A snapshot of one allocation in the code cache. */
public class CodeBlob {
    public final String name;
    public final int size;
    public final BlobType code_blob_type;
    public final long address;

    /** Takes the VM's description: name, size, segment and address. */
    protected CodeBlob(Object[] description) {
        name = (String) description[0];
        size = (Integer) description[1];
        code_blob_type = BlobType.values()[(Integer) description[2]];
        address = (Long) description[3];
    }

    public static CodeBlob getCodeBlob(long address) {
        return new CodeBlob(WhiteBox.getWhiteBox().getCodeBlob(address));
    }

    /** Every blob of a segment, or null if it has none. */
    public static CodeBlob[] getCodeBlobs(BlobType type) {
        Object[] entries = WhiteBox.getWhiteBox().getCodeHeapEntries(type.id);
        if (entries == null) {
            return null;
        }
        CodeBlob[] blobs = new CodeBlob[entries.length];
        for (int i = 0; i < blobs.length; i++) {
            blobs[i] = new CodeBlob((Object[]) entries[i]);
        }
        return blobs;
    }

    @Override
    public String toString() {
        return String.format("%s, %d bytes at %#x in %s", name, size, address, code_blob_type);
    }
}
