package sun.hotspot;

import java.lang.reflect.Executable;

/** The WhiteBox API under the name that older tests use, which is the only one that JDK 8 and 11 know. */
public class WhiteBox extends jdk.test.whitebox.WhiteBox {
    private static final WhiteBox INSTANCE = IS_JAVA_8 ? new WhiteBox() : new AfterJava8();

    private WhiteBox() {}

    /** It binds the inherited natives too. */
    public static native void registerNatives();

    public static WhiteBox getWhiteBox() {
        return INSTANCE;
    }

    // In JDK 8 these are the natives themselves.
    @Override public native long getObjectAddress(Object object);
    @Override public native long getObjectSize(Object object);
    @Override public native boolean isObjectInOldGen(Object object);
    @Override public native boolean g1IsHumongous(Object object);
    @Override public native boolean isMonitorInflated(Object object);
    @Override public native void addToBootstrapClassLoaderSearch(String path);
    @Override public native void addToSystemClassLoaderSearch(String path);
    @Override public native int deoptimizeMethod(Executable method, boolean isOsr);
    @Override public native boolean isMethodCompiled(Executable method, boolean isOsr);
    @Override public native boolean isMethodCompilable(Executable method, int level, boolean isOsr);
    @Override public native boolean isMethodQueuedForCompilation(Executable method);
    @Override public native void makeMethodNotCompilable(Executable method, int level, boolean isOsr);
    @Override public native boolean testSetDontInlineMethod(Executable method, boolean value);
    @Override public native boolean testSetForceInlineMethod(Executable method, boolean value);
    @Override public native int getMethodCompilationLevel(Executable method, boolean isOsr);
    @Override public native int getMethodEntryBci(Executable method);
    @Override public native void clearMethodState(Executable method);
    @Override public native Object[] getNMethod(Executable method, boolean isOsr);

    /** Gives those methods their inherited meaning back. */
    private static final class AfterJava8 extends WhiteBox {
        private static jdk.test.whitebox.WhiteBox base() {
            return jdk.test.whitebox.WhiteBox.getWhiteBox();
        }

        @Override
        public long getObjectAddress(Object object) {
            return base().getObjectAddress(object);
        }

        @Override
        public long getObjectSize(Object object) {
            return base().getObjectSize(object);
        }

        @Override
        public boolean isObjectInOldGen(Object object) {
            return base().isObjectInOldGen(object);
        }

        @Override
        public boolean g1IsHumongous(Object object) {
            return base().g1IsHumongous(object);
        }

        @Override
        public boolean isMonitorInflated(Object object) {
            return base().isMonitorInflated(object);
        }

        @Override
        public void addToBootstrapClassLoaderSearch(String path) {
            base().addToBootstrapClassLoaderSearch(path);
        }

        @Override
        public void addToSystemClassLoaderSearch(String path) {
            base().addToSystemClassLoaderSearch(path);
        }

        @Override
        public int deoptimizeMethod(Executable method, boolean isOsr) {
            return base().deoptimizeMethod(method, isOsr);
        }

        @Override
        public boolean isMethodCompiled(Executable method, boolean isOsr) {
            return base().isMethodCompiled(method, isOsr);
        }

        @Override
        public boolean isMethodCompilable(Executable method, int level, boolean isOsr) {
            return base().isMethodCompilable(method, level, isOsr);
        }

        @Override
        public boolean isMethodQueuedForCompilation(Executable method) {
            return base().isMethodQueuedForCompilation(method);
        }

        @Override
        public void makeMethodNotCompilable(Executable method, int level, boolean isOsr) {
            base().makeMethodNotCompilable(method, level, isOsr);
        }

        @Override
        public boolean testSetDontInlineMethod(Executable method, boolean value) {
            return base().testSetDontInlineMethod(method, value);
        }

        @Override
        public boolean testSetForceInlineMethod(Executable method, boolean value) {
            return base().testSetForceInlineMethod(method, value);
        }

        @Override
        public int getMethodCompilationLevel(Executable method, boolean isOsr) {
            return base().getMethodCompilationLevel(method, isOsr);
        }

        @Override
        public int getMethodEntryBci(Executable method) {
            return base().getMethodEntryBci(method);
        }

        @Override
        public void clearMethodState(Executable method) {
            base().clearMethodState(method);
        }

        @Override
        public Object[] getNMethod(Executable method, boolean isOsr) {
            return base().getNMethod(method, isOsr);
        }
    }
}
