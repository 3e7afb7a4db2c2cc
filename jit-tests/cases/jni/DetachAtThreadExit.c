#include <jni.h>
#include <pthread.h>

static JavaVM *vm;
static pthread_key_t key;

static void call(JNIEnv *env, const char *name) {
    jclass owner = (*env)->FindClass(env, "DetachAtThreadExit");
    (*env)->CallStaticVoidMethod(env, owner, (*env)->GetStaticMethodID(env, owner, name, "()V"));
}

static void at_exit(void *env) {
    call(env, "late");
    (*vm)->DetachCurrentThread(vm);
}

static void *run(void *unused) {
    JNIEnv *env;
    (*vm)->AttachCurrentThread(vm, (void **) &env, NULL);
    pthread_setspecific(key, env);
    call(env, "early");
    return NULL;
}

JNIEXPORT void JNICALL Java_DetachAtThreadExit_runThread(JNIEnv *env, jclass owner) {
    pthread_t thread;
    (*env)->GetJavaVM(env, &vm);
    pthread_key_create(&key, at_exit);
    pthread_create(&thread, NULL, run, NULL);
    pthread_join(thread, NULL);
}
