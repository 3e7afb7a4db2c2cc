#include <jni.h>
#include <sys/resource.h>

JNIEXPORT jint JNICALL Java_NativeCrash_read(JNIEnv *env, jclass owner, jlong address) {
    setrlimit(RLIMIT_CORE, &(struct rlimit) {0, 0});
    return *(volatile jint *) address;
}
