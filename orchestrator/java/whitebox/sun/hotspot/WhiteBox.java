package sun.hotspot;

/** The WhiteBox API under the name that older tests use. */
public final class WhiteBox extends jdk.test.whitebox.WhiteBox {
    private static final WhiteBox INSTANCE = new WhiteBox();

    private WhiteBox() {}

    /** Before JDK 17 the VM knows only this class's name. It binds inherited natives too. */
    public static native void registerNatives();

    public static WhiteBox getWhiteBox() {
        return INSTANCE;
    }
}
