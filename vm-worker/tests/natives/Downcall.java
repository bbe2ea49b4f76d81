import java.lang.invoke.MethodType;
import jdk.incubator.foreign.CLinker;
import jdk.incubator.foreign.FunctionDescriptor;

/** Asks the foreign linker for a handle. */
public class Downcall {
    public static void main(String[] args) {
        try {
            CLinker.getInstance().downcallHandle(MethodType.methodType(void.class), FunctionDescriptor.ofVoid());
        } catch (UnsatisfiedLinkError refusal) {
            System.out.println(refusal.getMessage());
        }
    }
}
