/* An agent that prints what JVMTI tells it of Inspected.java. Only what the specification fixes is printed. */

#include <jvmti.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRY(function, ...) check(#function, (*jvmti)->function(jvmti, __VA_ARGS__))
#define SHOW(function, ...) show(#function, (*jvmti)->function(jvmti, __VA_ARGS__))

static jvmtiEnv *jvmti;
static jrawMonitorID monitor;
static int freed_count;
static jlong freed_sum;

static void show(const char *function, jvmtiError error) {
    char *name;
    (*jvmti)->GetErrorName(jvmti, error, &name);
    printf("%s: %s\n", function, name);
    (*jvmti)->Deallocate(jvmti, (unsigned char *) name);
}

static void check(const char *function, jvmtiError error) {
    if (error != JVMTI_ERROR_NONE) {
        show(function, error);
        exit(2);
    }
}

static void show_phase(const char *event) {
    jvmtiPhase phase;
    TRY(GetPhase, &phase);
    printf("%s in phase %d\n", event, phase);
}

static void JNICALL vm_start(jvmtiEnv *env, JNIEnv *jni) {
    show_phase("VMStart");
}

static void JNICALL vm_init(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
    show_phase("VMInit");
}

static void JNICALL vm_death(jvmtiEnv *env, JNIEnv *jni) {
    show_phase("VMDeath");
}

static void JNICALL class_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass type) {
    char *signature;
    jint status;
    TRY(GetClassSignature, type, &signature, NULL);
    TRY(GetClassStatus, type, &status);
    if (strcmp(signature, "LInspected;") == 0) {
        printf("prepared %s with status %d\n", signature, status);
    }
}

static void JNICALL thread_end(jvmtiEnv *env, JNIEnv *jni, jthread thread) {
    void *data;
    TRY(GetThreadLocalStorage, thread, &data);
    if (data != NULL) {
        printf("ending with %s\n", (char *) data);
    }
}

static void JNICALL object_free(jvmtiEnv *env, jlong tag) {
    TRY(RawMonitorEnter, monitor);
    freed_count++;
    freed_sum += tag;
    TRY(RawMonitorNotifyAll, monitor);
    TRY(RawMonitorExit, monitor);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
    jvmtiCapabilities wanted = {
        .can_tag_objects = 1, .can_generate_object_free_events = 1, .can_get_source_file_name = 1,
        .can_get_line_numbers = 1, .can_get_bytecodes = 1, .can_get_owned_monitor_stack_depth_info = 1,
        .can_get_current_contended_monitor = 1, .can_suspend = 1, .can_set_native_method_prefix = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .VMStart = vm_start, .VMInit = vm_init, .VMDeath = vm_death, .ClassPrepare = class_prepare,
        .ThreadEnd = thread_end, .ObjectFree = object_free,
    };
    jvmtiEvent events[] = {
        JVMTI_EVENT_VM_START, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH, JVMTI_EVENT_CLASS_PREPARE,
        JVMTI_EVENT_THREAD_END, JVMTI_EVENT_OBJECT_FREE,
    };
    jint count;
    jclass *classes;
    if (options != NULL && strcmp(options, "refuse") == 0) {
        return JNI_ERR;
    }
    if ((*vm)->GetEnv(vm, (void **) &jvmti, JVMTI_VERSION) != JNI_OK) {
        return JNI_ERR;
    }
    printf("options %s\n", options == NULL ? "absent" : options);
    show_phase("OnLoad");
    SHOW(GetLoadedClasses, &count, &classes);
    TRY(AddCapabilities, &wanted);
    TRY(SetEventCallbacks, &callbacks, sizeof callbacks);
    for (size_t index = 0; index < sizeof events / sizeof *events; index++) {
        TRY(SetEventNotificationMode, JVMTI_ENABLE, events[index], NULL);
    }
    TRY(CreateRawMonitor, "inspector", &monitor);
    TRY(SetNativeMethodPrefix, "wrapped_");
    return JNI_OK;
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *vm) {
    show_phase("OnUnload");
}

JNIEXPORT jint JNICALL Java_Inspected_answer(JNIEnv *jni, jclass self) {
    return 41;
}

JNIEXPORT void JNICALL Java_Inspected_describe__Ljava_lang_Class_2(JNIEnv *jni, jclass self, jclass type) {
    char *name, *signature;
    jint modifiers, count, size;
    jfieldID *fields;
    jmethodID *methods;
    jvmtiLineNumberEntry *lines;
    unsigned char *code;
    /* Looking for a member prepares the class. */
    (*jni)->GetMethodID(jni, type, "toString", "()Ljava/lang/String;");
    TRY(GetClassSignature, type, &signature, NULL);
    TRY(GetClassModifiers, type, &modifiers);
    printf("%s %x\n", signature, modifiers & ~0x20);
    SHOW(GetSourceFileName, type, &name);
    TRY(GetClassFields, type, &count, &fields);
    for (jint index = 0; index < count; index++) {
        TRY(GetFieldName, type, fields[index], &name, &signature, NULL);
        printf("  field %s %s\n", name, signature);
    }
    TRY(GetClassMethods, type, &count, &methods);
    for (jint index = 0; index < count; index++) {
        TRY(GetMethodName, methods[index], &name, &signature, NULL);
        TRY(GetBytecodes, methods[index], &size, &code);
        printf("  method %s%s of %d bytes", name, signature, size);
        TRY(GetLineNumberTable, methods[index], &size, &lines);
        printf(" and %d lines from %d\n", size, lines[0].line_number);
    }
}

JNIEXPORT void JNICALL Java_Inspected_describe__Ljava_lang_Thread_2(JNIEnv *jni, jclass self, jthread thread) {
    jvmtiThreadInfo info;
    jvmtiFrameInfo frame;
    jvmtiMonitorStackDepthInfo *owned;
    jobject contended;
    jint state, count;
    char *name;
    TRY(GetThreadInfo, thread, &info);
    TRY(GetThreadState, thread, &state);
    printf("%s: priority %d, daemon %d, state %x\n", info.name, info.priority, info.is_daemon, state);
    SHOW(SuspendThread, thread);
    if (state & JVMTI_THREAD_STATE_ALIVE) {
        SHOW(SuspendThread, thread);
        TRY(GetThreadState, thread, &state);
        TRY(GetStackTrace, thread, -1, 1, &frame, &count);
        TRY(GetMethodName, frame.method, &name, NULL, NULL);
        printf("  state %x, oldest frame %s\n", state, name);
        TRY(GetOwnedMonitorStackDepthInfo, thread, &count, &owned);
        TRY(GetCurrentContendedMonitor, thread, &contended);
        printf("  owns %d, at depth %d, its class: %d\n", count, owned->stack_depth, (*jni)->IsSameObject(jni, owned->monitor, self));
        printf("  contends: %d\n", contended != NULL);
        TRY(SetThreadLocalStorage, thread, "its storage");
        TRY(ResumeThread, thread);
    }
}

JNIEXPORT void JNICALL Java_Inspected_tag(JNIEnv *jni, jclass self, jobject object, jlong tag) {
    TRY(SetTag, object, tag);
}

JNIEXPORT void JNICALL Java_Inspected_awaitFreed(JNIEnv *jni, jclass self, jint count) {
    check("ForceGarbageCollection", (*jvmti)->ForceGarbageCollection(jvmti));
    TRY(RawMonitorEnter, monitor);
    while (freed_count < count) {
        TRY(RawMonitorWait, monitor, 0);
    }
    printf("freed %d with tags that sum to %ld\n", freed_count, (long) freed_sum);
    TRY(RawMonitorExit, monitor);
}

JNIEXPORT void JNICALL Java_Inspected_waitInRawMonitor(JNIEnv *jni, jclass self) {
    TRY(RawMonitorEnter, monitor);
    SHOW(RawMonitorWait, monitor, 0);
    TRY(RawMonitorExit, monitor);
}

/* The order of a walk is not specified, so each callback adds to a sum. */
static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
        jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag, jint length, void *sums) {
    if (kind != JVMTI_HEAP_REFERENCE_FIELD || *tag == 0) {
        return 0;
    }
    ((long *) sums)[0] += *referrer_tag * 100 + *tag * 10 + info->field.index;
    return JVMTI_VISIT_OBJECTS;
}

static jint JNICALL on_string(jlong class_tag, jlong size, jlong *tag, const jchar *units, jint length, void *sums) {
    ((long *) sums)[1] += units[1] + length;
    return 0;
}

static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *sums) {
    *tag += 100;
    return 0;
}

static jint JNICALL on_field(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
        jlong *tag, jvalue value, jvmtiPrimitiveType type, void *sums) {
    ((long *) sums)[2] += value.i + type;
    return 0;
}

JNIEXPORT void JNICALL Java_Inspected_walk(JNIEnv *jni, jclass self, jobject start, jclass type) {
    jvmtiHeapCallbacks following = {.heap_reference_callback = on_reference, .string_primitive_value_callback = on_string};
    jvmtiHeapCallbacks iterating = {.heap_iteration_callback = on_object, .primitive_field_callback = on_field};
    long sums[3] = {0};
    jlong tags[] = {101, 102, 1, 10};
    jint count;
    TRY(FollowReferences, 0, NULL, start, &following, sums);
    TRY(IterateThroughHeap, JVMTI_HEAP_FILTER_UNTAGGED, type, &iterating, sums);
    TRY(GetObjectsWithTags, 4, tags, &count, NULL, NULL);
    printf("sums %ld %ld %ld, retagged %d\n", sums[0], sums[1], sums[2], count);
}

JNIEXPORT void JNICALL Java_Inspected_refusals(JNIEnv *jni, jclass self) {
    jvmtiCapabilities too_late = {.can_pop_frame = 1};
    jmethodID method;
    jlocation location;
    jint number;
    SHOW(AddCapabilities, &too_late);
    SHOW(PopFrame, NULL);
    SHOW(SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_SINGLE_STEP, NULL);
    SHOW(SetEventNotificationMode, JVMTI_ENABLE, 7, NULL);
    SHOW(GetFrameLocation, NULL, 100, &method, &location);
    SHOW(GetFrameCount, self, &number);
    SHOW(GetFrameCount, NULL, NULL);
    SHOW(GetClassStatus, (*jni)->NewStringUTF(jni, "no class"), &number);
    SHOW(RawMonitorExit, monitor);
    SHOW(SetSystemProperty, "java.class.path", "");
    SHOW(AddToBootstrapClassLoaderSearch, "absent.jar");
}
