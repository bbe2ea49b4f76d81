package jdk.test.whitebox.code;

import java.lang.reflect.Executable;
import jdk.test.whitebox.WhiteBox;

/** A snapshot of a method's compiled code. */
public final class NMethod extends CodeBlob {
    public final int comp_level;
    public final byte[] insts;
    public final int compile_id;
    public final long entry_point;

    private NMethod(Object[] description) {
        super((Object[]) description[0]);
        comp_level = (Integer) description[1];
        insts = (byte[]) description[2];
        compile_id = (Integer) description[3];
        entry_point = (Long) description[4];
    }

    /** The method's current code, or null if it has none. */
    public static NMethod get(Executable method, boolean isOsr) {
        Object[] description = WhiteBox.getWhiteBox().getNMethod(method, isOsr);
        return description == null ? null : new NMethod(description);
    }

    @Override
    public String toString() {
        return "compilation " + compile_id + " at level " + comp_level + ": " + super.toString();
    }
}
