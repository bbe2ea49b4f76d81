package sun.hotspot;

/** As much of a binding as shows who may use the API. The catalogs of the compiler test the rest. */
public final class WhiteBox {
    private native Long getIntxVMFlag(String name);
    private native Boolean getBooleanVMFlag(String name);
    private native void setIntxVMFlag(String name, long value);
    private native long NMTMalloc(long size);

    public static void main(String[] args) {
        WhiteBox vm = new WhiteBox();
        try {
            vm.setIntxVMFlag("TieredStopAtLevel", 2);
            vm.setIntxVMFlag("TieredStopAtLevel", 9);
            System.out.println(vm.getIntxVMFlag("TieredStopAtLevel") + " " + vm.getBooleanVMFlag("TieredStopAtLevel"));
            vm.NMTMalloc(1);
        } catch (UnsatisfiedLinkError refused) {
            System.out.println("refused");
        } catch (UnsupportedOperationException missing) {
            System.out.println(missing.getMessage());
        }
    }
}
