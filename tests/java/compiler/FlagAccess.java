package compiler;

import checks.Check;
import jdk.test.whitebox.WhiteBox;

/** Flags read back as the command line set them, by their own type alone, and can be changed. */
public final class FlagAccess {
    private FlagAccess() {}

    public static void main(String[] args) {
        WhiteBox vm = sun.hotspot.WhiteBox.getWhiteBox();
        Check.alike(false, vm.getBooleanVMFlag("UseOnStackReplacement"), "a boolean");
        Check.alike(3L, vm.getIntxVMFlag("TieredStopAtLevel"), "a signed number");
        Check.alike(32L << 20, vm.getUintxVMFlag("ReservedCodeCacheSize"), "a size with a unit");
        Check.alike(64L << 20, vm.getSizeTVMFlag("MaxHeapSize"), "the flag behind -Xmx");
        Check.alike(1.5, vm.getVMFlag("CompileThresholdScaling"), "a fraction, found by name");
        Check.alike(false, vm.getBooleanVMFlag("BackgroundCompilation"), "the flag behind -Xbatch");
        Check.same(null, vm.getBooleanVMFlag("TieredStopAtLevel"), "a flag of another type");
        // Older builds of HotSpot lack the method.
        if (Runtime.version().feature() >= 25 || System.getProperty("java.vm.name").startsWith("vm-worker")) {
            Check.that(vm.isDefaultVMFlag("UseLoopPredicate"), "a flag that was not given has its default");
            Check.that(!vm.isDefaultVMFlag("UseOnStackReplacement"), "a flag that was given has not");
            Check.that(!vm.isDefaultVMFlag("Nonsense"), "an unknown flag has no default");
        }
        Check.same(null, vm.getVMFlag("NoSuchFlag"), "an unknown flag");
        vm.setBooleanVMFlag("UseOnStackReplacement", true);
        Check.alike(true, vm.getBooleanVMFlag("UseOnStackReplacement"), "a boolean that was set");
        vm.setIntxVMFlag("Tier3InvocationThreshold", 321);
        Check.alike(321L, vm.getIntxVMFlag("Tier3InvocationThreshold"), "a number that was set");
    }
}
