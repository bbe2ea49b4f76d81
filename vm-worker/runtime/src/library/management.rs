//! The parts of the library that describe threads and memory.

crate::known_classes! {
    SYNCHRONIZER = "java/util/concurrent/locks/AbstractOwnableSynchronizer";
    THREAD_INFO = "java/lang/management/ThreadInfo";
    MEMORY_USAGE = "java/lang/management/MemoryUsage";
    POOL_BEAN = "java/lang/management/MemoryPoolMXBean";
    MANAGER_BEAN = "java/lang/management/MemoryManagerMXBean";
    POOL = "sun/management/MemoryPoolImpl";
    MANAGER = "sun/management/MemoryManagerImpl";
    COLLECTOR = "sun/management/GarbageCollectorImpl";
    SENSOR = "sun/management/Sensor";
    // Only with the module jdk.management.
    EXTENDED_COLLECTOR = "com/sun/management/internal/GarbageCollectorExtImpl";
}

crate::known_fields! {
    SYNCHRONIZER_OWNER = SYNCHRONIZER, "exclusiveOwnerThread";
}

crate::known_methods! {
    THREAD_INFO_INIT = THREAD_INFO, "<init>",
        "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;\
         [Ljava/lang/Object;[I[Ljava/lang/Object;)V";
    MEMORY_USAGE_INIT = MEMORY_USAGE, "<init>", "(JJJJ)V";
    POOL_INIT = POOL, "<init>", "(Ljava/lang/String;ZJJ)V";
    MANAGER_INIT = MANAGER, "<init>", "(Ljava/lang/String;)V";
    COLLECTOR_INIT = COLLECTOR, "<init>", "(Ljava/lang/String;)V";
    EXTENDED_COLLECTOR_INIT = EXTENDED_COLLECTOR, "<init>", "(Ljava/lang/String;)V";
    LAST_COLLECTION = EXTENDED_COLLECTOR, "getLastGcInfo", "()Lcom/sun/management/GcInfo;";
    NOTIFY_OF_COLLECTION = EXTENDED_COLLECTOR, "createGCNotification",
        "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V";
    SENSOR_TRIGGER = SENSOR, "trigger", "(ILjava/lang/management/MemoryUsage;)V";
    SENSOR_CLEAR = SENSOR, "clear", "(I)V";
}
