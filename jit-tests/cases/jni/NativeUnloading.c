#include <jni.h>

static jweak plugin;

static JNIEnv *environment(JavaVM *vm) {
    JNIEnv *env;
    (*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8);
    return env;
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env = environment(vm);
    plugin = (*env)->NewWeakGlobalRef(env, (*env)->FindClass(env, "NativeUnloading$Plugin"));
    return JNI_VERSION_1_8;
}

JNIEXPORT void JNICALL JNI_OnUnload(JavaVM *vm, void *reserved) {
    JNIEnv *env = environment(vm);
    jclass system = (*env)->FindClass(env, "java/lang/System");
    jmethodID set = (*env)->GetStaticMethodID(env, system, "setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;");
    const char *state = (*env)->IsSameObject(env, plugin, NULL) ? "after its class" : "before its class";
    (*env)->DeleteWeakGlobalRef(env, plugin);
    (*env)->CallStaticObjectMethod(env, system, set, (*env)->NewStringUTF(env, "unloaded"), (*env)->NewStringUTF(env, state));
}

JNIEXPORT jboolean JNICALL Java_NativeUnloading_00024Plugin_wasFoundOnLoad(JNIEnv *env, jclass owner) {
    return (*env)->IsSameObject(env, plugin, owner);
}
