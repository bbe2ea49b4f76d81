/** The programs that the launcher's tests start, as a module and on the class path. */
module app {
    requires jdk.unsupported;
}
