//! A thread's way into foreign code, where it is safe, and back.

use crate::Thread;

impl Thread {
    /// Call before control goes to C code that may block or call back. The thread is safe from here on.
    #[inline]
    pub fn leave_vm(&self) {
        self.in_foreign_code.set(true);
        self.become_safe();
    }

    /// Runs C code that is not a native method's, such as an agent's callback.
    pub fn in_foreign_call<R: Send>(&self, call: impl Fn() -> R) -> R {
        self.scope(|| {
            self.handles.in_call_frame(|| {
                self.leave_vm();
                let result = call();
                self.enter_vm();
                result
            })
        })
    }

    pub fn is_in_foreign_code(&self) -> bool {
        self.in_foreign_code.get()
    }

    /// Undoes [`Thread::leave_vm`], and says whether there was anything to undo.
    #[inline]
    pub fn enter_vm(&self) -> bool {
        let was_foreign = self.in_foreign_code.replace(false);
        if was_foreign {
            self.become_running();
        }
        was_foreign
    }
}
