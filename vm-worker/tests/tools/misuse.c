// The mistakes of Misuse.java.

#include <jni.h>
#include <pthread.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define MISTAKE(name) if (strcmp(mistake, name) == 0)

static void *use_foreign_env(void *argument) {
    JNIEnv *env = argument;
    JNI(GetVersion);
    return NULL;
}

JNIEXPORT void JNICALL Java_Misuse_commit(JNIEnv *env, jclass class, jstring name, jobject instance, jintArray numbers) {
    const char *mistake = JNI(GetStringUTFChars, name, NULL);
    jfieldID own = JNI(GetFieldID, class, "own", "I");
    jfieldID shared = JNI(GetStaticFieldID, class, "shared", "I");
    jmethodID quiet = JNI(GetStaticMethodID, class, "quiet", "()V");

    // Warnings.
    MISTAKE("unchecked") {
        JNI(CallStaticVoidMethod, class, quiet);
        JNI(GetVersion);
        JNI(GetVersion);
    }
    MISTAKE("checked") {
        JNI(CallStaticVoidMethod, class, quiet);
        JNI(ExceptionCheck);
        JNI(CallStaticVoidMethod, class, quiet);
    }
    MISTAKE("pending") {
        JNI(CallStaticVoidMethod, class, JNI(GetStaticMethodID, class, "raise", "()V"));
        JNI(ExceptionCheck);
        JNI(GetArrayLength, numbers);
        JNI(ExceptionClear);
    }
    MISTAKE("critical") {
        void *elements = JNI(GetPrimitiveArrayCritical, numbers, NULL);
        JNI(GetArrayLength, numbers);
        JNI(ReleasePrimitiveArrayCritical, numbers, elements, 0);
    }

    // Fatal errors.
    MISTAKE("deleted") {
        jobject global = JNI(NewGlobalRef, instance);
        JNI(DeleteGlobalRef, global);
        JNI(GetObjectClass, global);
    }
    MISTAKE("local-as-global") JNI(DeleteGlobalRef, instance);
    MISTAKE("not-a-class") JNI(GetSuperclass, instance);
    MISTAKE("not-throwable") JNI(ThrowNew, class, "");
    MISTAKE("not-a-string") JNI(GetStringLength, instance);
    MISTAKE("not-an-array") JNI(GetArrayLength, instance);
    MISTAKE("element-type") JNI(GetLongArrayElements, numbers, NULL);
    MISTAKE("field-type") JNI(GetLongField, instance, own);
    MISTAKE("static-field") JNI(GetIntField, instance, shared);
    MISTAKE("instance-field") JNI(GetStaticIntField, class, own);
    MISTAKE("other-class") JNI(CallStaticVoidMethod, JNI(GetObjectClass, name), quiet);
    MISTAKE("capacity") JNI(PushLocalFrame, -1);
    MISTAKE("overrun") {
        jint *elements = JNI(GetIntArrayElements, numbers, NULL);
        elements[4] = 1;
        JNI(ReleaseIntArrayElements, numbers, elements, 0);
    }
    MISTAKE("mode") JNI(ReleaseIntArrayElements, numbers, JNI(GetIntArrayElements, numbers, NULL), 9);
    MISTAKE("thread") {
        pthread_t other;
        pthread_create(&other, NULL, use_foreign_env, env);
        pthread_join(other, NULL);
    }
    JNI(ReleaseStringUTFChars, name, mistake);
}
