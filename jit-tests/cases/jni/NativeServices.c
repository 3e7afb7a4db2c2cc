#define _GNU_SOURCE
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <stdio.h>

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_NativeServices_##name

static JavaVM *vm;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *loader, void *reserved) {
    vm = loader;
    return JNI_VERSION_10;
}

NATIVE(jint, lock)(JNIEnv *env, jclass owner, jobject object) { return (*env)->MonitorEnter(env, object); }

NATIVE(jint, unlock)(JNIEnv *env, jclass owner, jobject object) { return (*env)->MonitorExit(env, object); }

static void *lock_and_detach(void *object) {
    JNIEnv *env;
    (*vm)->AttachCurrentThread(vm, (void **) &env, NULL);
    (*env)->MonitorEnter(env, object);
    (*env)->MonitorEnter(env, object);
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

NATIVE(void, lockOnThreadThatDetaches)(JNIEnv *env, jclass owner, jobject object) {
    jobject global = (*env)->NewGlobalRef(env, object);
    pthread_t thread;
    pthread_create(&thread, NULL, lock_and_detach, global);
    pthread_join(thread, NULL);
    (*env)->DeleteGlobalRef(env, global);
}

NATIVE(jobject, wrap)(JNIEnv *env, jclass owner) {
    static char memory[] = {1, 2, 3, 4};
    return (*env)->NewDirectByteBuffer(env, memory, sizeof memory);
}

NATIVE(jlong, sum)(JNIEnv *env, jclass owner, jobject buffer) {
    char *bytes = (*env)->GetDirectBufferAddress(env, buffer);
    jlong capacity = (*env)->GetDirectBufferCapacity(env, buffer), sum = 0;
    for (jlong i = 0; i < capacity; i++) sum += bytes[i];
    return bytes ? sum : capacity;
}

NATIVE(jclass, define)(JNIEnv *env, jclass owner, jobject loader, jbyteArray array) {
    jbyte *bytes = (*env)->GetByteArrayElements(env, array, NULL);
    jclass defined = (*env)->DefineClass(env, NULL, loader, bytes, (*env)->GetArrayLength(env, array));
    (*env)->ReleaseByteArrayElements(env, array, bytes, JNI_ABORT);
    return defined;
}

NATIVE(jobject, allocate)(JNIEnv *env, jclass owner, jclass type) { return (*env)->AllocObject(env, type); }

NATIVE(void, writeAndRelease)(JNIEnv *env, jclass owner, jintArray array, jint mode) {
    jint *elements = (*env)->GetIntArrayElements(env, array, NULL);
    elements[0] = 10;
    (*env)->ReleaseIntArrayElements(env, array, elements, mode);
    if (mode == JNI_COMMIT) {
        elements[1] = 20;
        (*env)->ReleaseIntArrayElements(env, array, elements, JNI_ABORT);
    }
}

NATIVE(void, cleanUpAfterThrowing)(JNIEnv *env, jclass owner, jobjectArray log) {
    (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/ArithmeticException"), NULL);
    (*env)->SetObjectArrayElement(env, log, 0, (*env)->NewStringUTF(env, "cleaned up"));
}

NATIVE(void, describe)(JNIEnv *env, jclass owner) {
    (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/IllegalStateException"), "described");
    (*env)->ExceptionDescribe(env);
}

/* Each reference is deleted only once the next exists, so it is never the newest. */
NATIVE(jint, distinctReferencesInChain)(JNIEnv *env, jclass owner, jint length) {
    jobject seen[100], current = (*env)->NewByteArray(env, 1000);
    jint distinct = 0;
    for (jint i = 0; i < length && distinct < 100; i++) {
        jobject next = (*env)->NewByteArray(env, 1000);
        (*env)->DeleteLocalRef(env, current);
        current = next;
        jint index = 0;
        while (index < distinct && seen[index] != current) index++;
        if (index == distinct) seen[distinct++] = current;
    }
    return distinct;
}

NATIVE(jobject, moduleOf)(JNIEnv *env, jclass owner, jclass type) { return (*env)->GetModule(env, type); }

NATIVE(jstring, environment)(JNIEnv *env, jclass owner) {
    jint (*created)(JavaVM **, jsize, jsize *) = dlsym(RTLD_DEFAULT, "JNI_GetCreatedJavaVMs");
    JavaVM *found = NULL;
    jsize count = 0;
    void *other;
    created(&found, 1, &count);
    char text[100];
    snprintf(text, sizeof text, "%d VM, the same %d, unknown version %d, detach inside a call %d", count, found == vm,
             (*vm)->GetEnv(vm, &other, 0x7f0000), (*vm)->DetachCurrentThread(vm));
    return (*env)->NewStringUTF(env, text);
}
