package compiler;

import checks.Check;
import jdk.test.whitebox.code.CodeBlob;
import jdk.test.whitebox.code.NMethod;

/** Any method can be put at any level, gives the same result there, and is described truly. */
public final class ForcedLevels {
    private ForcedLevels() {}

    private static void checkDescription(NMethod code, int level) {
        Check.equal(level, code.comp_level, code);
        Check.that(code.insts.length > 0 && code.insts.length <= code.size, "the instructions fit in " + code);
        Check.that(code.entry_point >= code.address && code.entry_point < code.address + code.size,
                "the entry lies in " + code);
        Check.equal(code.size, CodeBlob.getCodeBlob(code.address).size, "the size of the blob at that address");
    }

    public static void main(String[] args) {
        int lastId = -1;
        for (Subject subject : Subject.all()) {
            subject.callOnce();
            for (int level = Jit.PLAIN; level <= Jit.OPTIMIZED; level++) {
                NMethod code = Jit.compile(subject.method(), level);
                checkDescription(code, level);
                Check.that(code.compile_id > lastId, "compilations are numbered in order");
                lastId = code.compile_id;
                subject.callOnce();

                Jit.VM.deoptimizeMethod(subject.method());
                Check.that(
                        !Jit.VM.isMethodCompiled(subject.method()), subject.name() + " has no code once deoptimized");
                Check.same(null, NMethod.get(subject.method(), false), "the code of " + subject.name());
                subject.callOnce();
            }
        }
    }
}
