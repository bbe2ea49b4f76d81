package foreign;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles.Lookup;

/** Links the C library's functions, and makes C functions of static methods. */
@SuppressWarnings("restricted")
final class LibC {
    static final Linker LINKER = Linker.nativeLinker();

    private LibC() {}

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), descriptor, options);
    }

    /** The method is one of the lookup's own class. */
    static MemorySegment callback(Lookup lookup, String method, FunctionDescriptor descriptor) {
        try {
            MethodHandle target = lookup.findStatic(lookup.lookupClass(), method, descriptor.toMethodType());
            return LINKER.upcallStub(target, descriptor, Arena.global());
        } catch (ReflectiveOperationException cause) {
            throw new AssertionError(cause);
        }
    }
}
