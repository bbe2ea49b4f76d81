package sun.hotspot;

/** The WhiteBox API under the name that older tests use. */
public final class WhiteBox extends jdk.test.whitebox.WhiteBox {
    private static final WhiteBox INSTANCE = new WhiteBox();

    private WhiteBox() {}

    public static WhiteBox getWhiteBox() {
        return INSTANCE;
    }
}
