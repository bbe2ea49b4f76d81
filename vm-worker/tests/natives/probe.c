/* Calls every function of JNI's table and prints what it sees. Probe.java loads it. */
#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)
#define NATIVE(result, name, ...) \
    JNIEXPORT result Java_Probe_##name(JNIEnv *env, jclass probe __VA_OPT__(,) __VA_ARGS__)
/* The name, C type, descriptor, member of jvalue, and a value that fills the type. */
#define PRIMITIVES(each) \
    each(Boolean, jboolean, "Z", z, 1) each(Byte, jbyte, "B", b, -100) each(Char, jchar, "C", c, 0xfedc) \
    each(Short, jshort, "S", s, -30000) each(Int, jint, "I", i, -2000000000) \
    each(Long, jlong, "J", j, -5000000000000) each(Float, jfloat, "F", f, -1.5f) \
    each(Double, jdouble, "D", d, 1e10 + .25)

static JavaVM *vm;
static jclass global_probe;

static void show(JNIEnv *env, const char *label, jobject value) {
    jmethodID method = JNI(GetStaticMethodID, global_probe, "show", "(Ljava/lang/String;Ljava/lang/Object;)V");
    JNI(CallStaticVoidMethod, global_probe, method, JNI(NewStringUTF, label), value);
}

/* HotSpot's words for a missing member vary, so some callers show only the class. */
static void show_thrown(JNIEnv *env, const char *label, int with_message) {
    jboolean was_pending = JNI(ExceptionCheck);
    jthrowable thrown = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    printf("%d %d ", was_pending, JNI(ExceptionCheck));
    show(env, label, with_message || !thrown ? thrown : JNI(GetObjectClass, thrown));
}

static void collect(JNIEnv *env) {
    jclass system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
}

JNIEXPORT jint JNI_OnLoad(JavaVM *loading, void *reserved) {
    JNIEnv *env;
    vm = loading;
    setvbuf(stdout, NULL, _IONBF, 0);
    (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_10);
    global_probe = JNI(NewGlobalRef, JNI(FindClass, "Probe"));
    return JNI_VERSION_10;
}

#define WITH_LIST(Name, type) \
    static type listed_##Name(JNIEnv *env, int form, jobject object, jclass class, jmethodID method, ...) { \
        va_list list; \
        va_start(list, method); \
        type result = form == 0 ? JNI(Call##Name##MethodV, object, method, list) \
            : form == 1 ? JNI(CallNonvirtual##Name##MethodV, object, class, method, list) \
            : JNI(CallStatic##Name##MethodV, class, method, list); \
        va_end(list); \
        return result; \
    }
#define DEFINE_WITH_LIST(Name, type, ...) WITH_LIST(Name, type)
PRIMITIVES(DEFINE_WITH_LIST)
WITH_LIST(Object, jobject)

/* Fills `results` with the nine forms of a call. */
#define CALL_EVERY_WAY(Name, type, descriptor, member, value) \
    jmethodID method = JNI(GetMethodID, probe, "next", "(" descriptor ")" descriptor); \
    jmethodID function = JNI(GetStaticMethodID, probe, "same", "(" descriptor ")" descriptor); \
    jvalue packed = {.member = value}; \
    type results[9] = { \
        JNI(Call##Name##Method, heir, method, packed.member), JNI(Call##Name##MethodA, heir, method, &packed), \
        listed_##Name(env, 0, heir, probe, method, packed.member), \
        JNI(CallNonvirtual##Name##Method, heir, probe, method, packed.member), \
        JNI(CallNonvirtual##Name##MethodA, heir, probe, method, &packed), \
        listed_##Name(env, 1, heir, probe, method, packed.member), \
        JNI(CallStatic##Name##Method, probe, function, packed.member), \
        JNI(CallStatic##Name##MethodA, probe, function, &packed), \
        listed_##Name(env, 2, heir, probe, function, packed.member), \
    };

static jobject void_calls_with_list(JNIEnv *env, jobject heir, jclass probe, jmethodID *methods, ...) {
    va_list list;
    va_start(list, methods);
    JNI(CallVoidMethodV, heir, methods[0], list);
    va_end(list);
    va_start(list, methods);
    JNI(CallNonvirtualVoidMethodV, heir, probe, methods[0], list);
    va_end(list);
    va_start(list, methods);
    JNI(CallStaticVoidMethodV, probe, methods[1], list);
    va_end(list);
    va_start(list, methods);
    jobject made = JNI(NewObjectV, probe, methods[2], list);
    va_end(list);
    return made;
}

NATIVE(void, calls, jobject heir) {
#define CALLS(Name, ...) { \
        CALL_EVERY_WAY(Name, __VA_ARGS__) \
        for (int form = 0; form < 9; form++) printf("%.2f ", (double) results[form]); \
        puts(#Name); \
    }
    PRIMITIVES(CALLS)
    CALL_EVERY_WAY(Object, jobject, "Ljava/lang/String;", l, JNI(NewStringUTF, "text"))
    for (int form = 0; form < 9; form++) show(env, "Object", results[form]);

    jmethodID voids[] = {JNI(GetMethodID, probe, "greet", "(I)V"), JNI(GetStaticMethodID, probe, "announce", "(I)V"),
                         JNI(GetMethodID, probe, "<init>", "(I)V")};
    jvalue two = {.i = 2};
    JNI(CallVoidMethod, heir, voids[0], 1);
    JNI(CallVoidMethodA, heir, voids[0], &two);
    JNI(CallNonvirtualVoidMethod, heir, probe, voids[0], 1);
    JNI(CallNonvirtualVoidMethodA, heir, probe, voids[0], &two);
    JNI(CallStaticVoidMethodA, probe, voids[1], &two);
    show(env, "made", void_calls_with_list(env, heir, probe, voids, 3));
    show(env, "made", JNI(NewObject, probe, voids[2], 1));
    show(env, "made", JNI(NewObjectA, probe, voids[2], &two));
    show(env, "allocated", JNI(AllocObject, probe));

    jmethodID many = JNI(GetStaticMethodID, probe, "many", "(IDJFIDJFIDJFIDJFIDLjava/lang/Object;)V");
    JNI(CallStaticVoidMethod, probe, many, 1, 2., 3L, 4.f, 5, 6., 7L, 8.f, 9, 10., 11L, 12.f, 13, 14., 15L,
            16.f, 17, 18., heir);
    jmethodID inherited = JNI(GetMethodID, JNI(FindClass, "java/lang/CharSequence"), "length", "()I");
    printf("through an interface %d\n", JNI(CallIntMethod, JNI(NewStringUTF, "four"), inherited));
}

NATIVE(void, fields, jobject heir) {
#define FIELDS(Name, type, descriptor, member, value) { \
        jfieldID own = JNI(GetFieldID, JNI(GetObjectClass, heir), #member, descriptor); \
        jfieldID shared = JNI(GetStaticFieldID, probe, "s" #member, descriptor); \
        JNI(Set##Name##Field, heir, own, value); \
        JNI(SetStatic##Name##Field, probe, shared, value); \
        printf("%d %d " #Name "\n", JNI(Get##Name##Field, heir, own) == value, \
                JNI(GetStatic##Name##Field, probe, shared) == value); \
    }
    PRIMITIVES(FIELDS)
    jfieldID own = JNI(GetFieldID, probe, "l", "Ljava/lang/Object;");
    jfieldID shared = JNI(GetStaticFieldID, probe, "sl", "Ljava/lang/Object;");
    JNI(SetObjectField, heir, own, JNI(NewStringUTF, "own"));
    JNI(SetStaticObjectField, probe, shared, JNI(NewStringUTF, "shared"));
    collect(env);
    show(env, "field", JNI(GetObjectField, heir, own));
    show(env, "static", JNI(GetStaticObjectField, probe, shared));
    show(env, "all", heir);
}

NATIVE(void, arrays) {
#define ARRAYS(Name, type, descriptor, member, value) { \
        jarray array = JNI(New##Name##Array, 5); \
        type values[2] = {value, value}; \
        JNI(Set##Name##ArrayRegion, array, 3, 2, values); \
        type *elements = JNI(Get##Name##ArrayElements, array, NULL); \
        collect(env); \
        elements[0] = elements[4]; \
        JNI(Release##Name##ArrayElements, array, elements, JNI_COMMIT); \
        elements[1] = value; \
        JNI(Release##Name##ArrayElements, array, elements, JNI_ABORT); \
        elements = JNI(GetPrimitiveArrayCritical, array, NULL); \
        elements[3] = 0; \
        JNI(ReleasePrimitiveArrayCritical, array, elements, 0); \
        JNI(Get##Name##ArrayRegion, array, 0, 2, values); \
        printf("%d %.2f %.2f ", JNI(GetArrayLength, array), (double) values[0], (double) values[1]); \
        show(env, #Name, array); \
        JNI(Get##Name##ArrayRegion, array, 4, 2, values); \
        show_thrown(env, "past the end", 1); \
    }
    PRIMITIVES(ARRAYS)
    jobjectArray texts = JNI(NewObjectArray, 3, JNI(FindClass, "java/lang/String"), JNI(NewStringUTF, "first"));
    JNI(SetObjectArrayElement, texts, 1, NULL);
    show(env, "texts", texts);
    show(env, "element", JNI(GetObjectArrayElement, texts, 2));
    JNI(GetObjectArrayElement, texts, 3);
    show_thrown(env, "index", 1);
    JNI(SetObjectArrayElement, texts, 0, probe);
    show_thrown(env, "store", 1);
    JNI(NewIntArray, -1);
    show_thrown(env, "negative", 1);
    JNI(SetIntArrayRegion, JNI(NewIntArray, 0), 0, -1, NULL);
    show_thrown(env, "negative region", 1);
}

NATIVE(void, strings, jstring text) {
    jsize length = JNI(GetStringLength, text);
    const char *bytes = JNI(GetStringUTFChars, text, NULL);
    const jchar *units = JNI(GetStringChars, text, NULL);
    printf("%d units, %d bytes:", length, JNI(GetStringUTFLength, text));
    for (const char *byte = bytes; *byte; byte++) printf(" %02x", *byte & 0xff);
    show(env, " from bytes", JNI(NewStringUTF, bytes));
    show(env, "from units", JNI(NewString, units, length));
    const jchar *critical = JNI(GetStringCritical, text, NULL);
    printf("critical %d\n", memcmp(critical, units, length * sizeof(jchar)));
    JNI(ReleaseStringCritical, text, critical);
    JNI(ReleaseStringUTFChars, text, bytes);
    JNI(ReleaseStringChars, text, units);

    jchar some_units[2];
    char some_bytes[8];
    JNI(GetStringRegion, text, 1, 2, some_units);
    JNI(GetStringUTFRegion, text, 1, 2, some_bytes);
    printf("region %x %x, %zu bytes\n", some_units[0], some_units[1], strlen(some_bytes));
    JNI(GetStringRegion, text, length - 1, 2, some_units);
    show_thrown(env, "past the end", 0);
}

static jint doubled(JNIEnv *env, jclass probe, jint value) {
    return 2 * value;
}

NATIVE(void, classes, jobject loader, jbyteArray file) {
    jclass list = JNI(FindClass, "java/util/List"), array_list = JNI(FindClass, "java/util/ArrayList");
    printf("version %x, %d %d, %d %d\n", JNI(GetVersion), JNI(IsAssignableFrom, array_list, list),
           JNI(IsAssignableFrom, list, array_list), JNI(IsInstanceOf, NULL, list), JNI(IsInstanceOf, probe, list));
    show(env, "superclass", JNI(GetSuperclass, array_list));
    show(env, "of an interface", JNI(GetSuperclass, list));
    show(env, "array", JNI(FindClass, "[[LProbe;"));
    show(env, "module", JNI(GetModule, list));
    JNI(FindClass, "no/Such");
    show_thrown(env, "class", 1);
    JNI(GetMethodID, probe, "announce", "(I)V");
    show_thrown(env, "static method", 0);
    JNI(GetStaticFieldID, probe, "i", "I");
    show_thrown(env, "instance field", 0);
    JNI(AllocObject, list);
    show_thrown(env, "interface", 1);
    JNI(AllocObject, JNI(GetObjectClass, list));
    show_thrown(env, "mirror", 1);

    jmethodID method = JNI(GetMethodID, probe, "greet", "(I)V");
    jfieldID field = JNI(GetFieldID, probe, "j", "J");
    jobject reflected_method = JNI(ToReflectedMethod, probe, method, JNI_FALSE);
    jobject reflected_field = JNI(ToReflectedField, probe, field, JNI_FALSE);
    printf("%d %d ", JNI(FromReflectedMethod, reflected_method) == method,
            JNI(FromReflectedField, reflected_field) == field);
    show(env, "method", reflected_method);
    show(env, "field", reflected_field);
    show(env, "constructor", JNI(ToReflectedMethod, probe, JNI(GetMethodID, probe, "<init>", "(I)V"), JNI_FALSE));

    jbyte *bytes = JNI(GetByteArrayElements, file, NULL);
    jclass defined = JNI(DefineClass, "Probe", loader, bytes, JNI(GetArrayLength, file));
    printf("%d ", JNI(IsSameObject, defined, probe));
    show(env, "defined", defined);
    JNI(DefineClass, NULL, loader, bytes, 20);
    show_thrown(env, "truncated", 0);
    JNI(ReleaseByteArrayElements, file, bytes, 0);

    JNINativeMethod natives[] = {{"registered", "(I)I", doubled}, {"same", "(I)I", doubled}};
    printf("registered %d, ", JNI(RegisterNatives, probe, natives, 1));
    printf("%d ", JNI(RegisterNatives, probe, natives + 1, 1));
    show_thrown(env, "not native", 0);
}

NATIVE(jint, unregister) {
    return JNI(UnregisterNatives, probe);
}

NATIVE(void, references) {
    jobject kept = JNI(NewGlobalRef, JNI(NewStringUTF, "kept")), lost = JNI(NewStringUTF, "lost");
    jweak to_kept = JNI(NewWeakGlobalRef, kept), to_lost = JNI(NewWeakGlobalRef, lost);
    printf("kinds %d %d %d\n", JNI(GetObjectRefType, lost), JNI(GetObjectRefType, kept),
            JNI(GetObjectRefType, to_kept));
    JNI(DeleteLocalRef, lost);
    printf("room %d %d %d\n", JNI(EnsureLocalCapacity, 100), JNI(EnsureLocalCapacity, -1), JNI(PushLocalFrame, 4));
    jweak to_popped = JNI(NewWeakGlobalRef, JNI(NewStringUTF, "popped"));
    jobject survivor = JNI(PopLocalFrame, JNI(NewStringUTF, "survivor"));
    collect(env);
    printf("cleared %d %d %d\n", JNI(IsSameObject, to_kept, NULL), JNI(IsSameObject, to_lost, NULL),
            JNI(IsSameObject, to_popped, NULL));
    show(env, "weak", JNI(NewLocalRef, to_kept));
    show(env, "frame", survivor);
    /* More turns than there is room for references: deleted ones must be used again, whatever the order. */
    for (int turn = 0; turn < 9000000; turn++) {
        jobject first = JNI(NewLocalRef, kept), second = JNI(NewLocalRef, kept);
        JNI(DeleteLocalRef, first);
        JNI(DeleteLocalRef, second);
    }
    JNI(DeleteGlobalRef, kept);
    JNI(DeleteWeakGlobalRef, to_kept);
    /* The method is synchronized on this. */
    JNI(DeleteLocalRef, probe);
}

/* Leaves as error paths do: with a frame still pushed, or after a pop too many. */
NATIVE(void, unbalanced, jboolean pushes) {
    if (pushes) JNI(PushLocalFrame, 4); else JNI(PopLocalFrame, NULL);
}

NATIVE(void, frames) {
    for (int pushes = 0; pushes < 2; pushes++) {
        jobject outer = JNI(NewStringUTF, "outer");
        JNI(PushLocalFrame, 4);
        JNI(DeleteLocalRef, outer);
        jweak to_framed = JNI(NewWeakGlobalRef, JNI(NewStringUTF, "framed"));
        JNI(CallStaticVoidMethod, probe, JNI(GetStaticMethodID, probe, "unbalanced", "(Z)V"), pushes);
        collect(env);
        printf("cleared in its frame %d, ", JNI(IsSameObject, to_framed, NULL));
        JNI(PopLocalFrame, NULL);
        collect(env);
        printf("after it %d\n", JNI(IsSameObject, to_framed, NULL));
    }
    jobject many[5000];
    JNI(EnsureLocalCapacity, 5000);
    for (int index = 0; index < 5000; index++) many[index] = JNI(NewIntArray, index % 7);
    for (int index = 0; index < 5000; index += 2) JNI(DeleteLocalRef, many[index]);
    collect(env);
    int total = 0;
    for (int index = 1; index < 5000; index += 2) total += JNI(GetArrayLength, many[index]);
    printf("%d elements\n", total);
}

/* Values that break JNI's rules, and that libraries pass all the same. */
NATIVE(void, oddValues, jobject heir) {
    const char *texts[] = {"a\xe9z", "\xe9", "\xc3", "\x80z", "a\xe2\x82z", "\xf0\x9f\x98\x80!", "\xc1\x81", "\xff\xfe"};
    for (size_t index = 0; index < sizeof texts / sizeof *texts; index++) {
        show(env, "text", JNI(NewStringUTF, texts[index]));
        JNI(ThrowNew, JNI(FindClass, "java/lang/Error"), texts[index]);
        show_thrown(env, "message", 1);
    }
    jfieldID own = JNI(GetFieldID, probe, "z", "Z"), shared = JNI(GetStaticFieldID, probe, "sz", "Z");
    jmethodID same = JNI(GetStaticMethodID, probe, "same", "(Z)Z");
    for (int value = 2; value < 4; value++) {
        JNI(SetBooleanField, heir, own, value);
        JNI(SetStaticBooleanField, probe, shared, value);
        printf("boolean %d %d %d\n", JNI(GetBooleanField, heir, own), JNI(GetStaticBooleanField, probe, shared),
               JNI(CallStaticBooleanMethod, probe, same, value));
    }
}

NATIVE(void, exceptions, jthrowable given) {
    printf("%d ", JNI(ThrowNew, JNI(FindClass, "java/io/IOException"), "made in C"));
    show_thrown(env, "new", 1);
    JNI(ThrowNew, JNI(FindClass, "java/lang/Error"), NULL);
    JNI(ExceptionDescribe);
    show_thrown(env, "described", 1);
    JNI(CallStaticVoidMethod, probe, JNI(GetStaticMethodID, probe, "announce", "(I)V"), -1);
    show_thrown(env, "from Java", 1);
    printf("%d %d ", JNI(MonitorEnter, given), JNI(MonitorExit, given) + 1);
    printf("%d ", JNI(MonitorExit, given));
    show_thrown(env, "not locked", 0);
    JNI(Throw, given);
}

/* The first object is locked by no frame, and the second by the caller too. */
NATIVE(void, monitors, jobject own, jobject shared) {
    jobject entered[] = {own, shared, own};
    for (int index = 0; index < 3; index++) JNI(MonitorEnter, entered[index]);
    JNI(CallStaticVoidMethod, probe, JNI(GetStaticMethodID, probe, "showMonitors", "()V"));
    for (int index = 0; index < 3; index++) JNI(MonitorExit, entered[index]);
}

NATIVE(jobject, buffers, jobject direct, jobject on_heap) {
    static char memory[] = "from C";
    printf("%s, %ld bytes; %d %ld\n", (char *) JNI(GetDirectBufferAddress, direct),
            JNI(GetDirectBufferCapacity, direct),
           JNI(GetDirectBufferAddress, on_heap) == NULL, JNI(GetDirectBufferCapacity, on_heap));
    return JNI(NewDirectByteBuffer, memory, strlen(memory));
}

static void *visit(void *how) {
    JNIEnv *env;
    printf("before %d, ", (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_10));
    printf("attached %d\n",
            (how ? (*vm)->AttachCurrentThreadAsDaemon : (*vm)->AttachCurrentThread)(vm, (void **) &env, how));
    jclass probe = JNI(FindClass, "Probe");
    /* Detaching must release it, or the next visitor hangs. */
    JNI(MonitorEnter, probe);
    collect(env);
    JNI(CallStaticVoidMethod, probe, JNI(GetStaticMethodID, probe, "introduce", "()V"));
    printf("detached %d, ", (*vm)->DetachCurrentThread(vm));
    printf("after %d\n", (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_10));
    return NULL;
}

NATIVE(void, threads, jobject group) {
    JavaVM *own, *created;
    jsize count;
    void *other;
    JNI(GetJavaVM, &own);
    JNI_GetCreatedJavaVMs(&created, 1, &count);
    printf("%d VM, %d %d, version %d, with frames %d\n", count, own == vm, created == vm,
            (*vm)->GetEnv(vm, &other, 0x7f0000),
           (*vm)->DetachCurrentThread(vm));
    JavaVMAttachArgs named = {JNI_VERSION_10, "visitor", JNI(NewGlobalRef, group)};
    for (int turn = 0; turn < 2; turn++) {
        pthread_t thread;
        pthread_create(&thread, NULL, visit, turn ? &named : NULL);
        pthread_join(thread, NULL);
    }
}

NATIVE(void, fault, jlong address) {
    *(volatile int *) address = 1;
}

NATIVE(jint, overflow, jint depth) {
    volatile char padding[512] = {1};
    return depth < 0 ? 0 : Java_Probe_overflow(env, probe, depth + 1) + padding[0];
}

NATIVE(void, misuse) {
    JNI(GetArrayLength, probe);
}

NATIVE(void, giveUp) {
    JNI(FatalError, "giving up");
}
