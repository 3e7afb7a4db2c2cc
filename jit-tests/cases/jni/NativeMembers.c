#include <jni.h>

#define NATIVE(type, name) JNIEXPORT type JNICALL Java_NativeMembers_##name

#define SWAP(Type, type, instance, shared, descriptor) {                                   \
    jfieldID mine = (*env)->GetFieldID(env, owner, instance, descriptor);                  \
    jfieldID ours = (*env)->GetStaticFieldID(env, owner, shared, descriptor);              \
    type value = (*env)->Get##Type##Field(env, self, mine);                                \
    (*env)->Set##Type##Field(env, self, mine, (*env)->GetStatic##Type##Field(env, owner, ours)); \
    (*env)->SetStatic##Type##Field(env, owner, ours, value);                               \
}

NATIVE(void, swapWithStatics)(JNIEnv *env, jobject self) {
    jclass owner = (*env)->GetObjectClass(env, self);
    SWAP(Boolean, jboolean, "z", "Z", "Z")
    SWAP(Byte, jbyte, "b", "B", "B")
    SWAP(Char, jchar, "c", "C", "C")
    SWAP(Short, jshort, "s", "S", "S")
    SWAP(Int, jint, "i", "I", "I")
    SWAP(Long, jlong, "j", "J", "J")
    SWAP(Float, jfloat, "f", "F", "F")
    SWAP(Double, jdouble, "d", "D", "D")
    SWAP(Object, jobject, "l", "L", "Ljava/lang/Object;")
}

static jfloat with_list(JNIEnv *env, jclass owner, jmethodID method, ...) {
    va_list arguments;
    va_start(arguments, method);
    jfloat result = (*env)->CallStaticFloatMethodV(env, owner, method, arguments);
    va_end(arguments);
    return result;
}

NATIVE(jfloat, callMany)(JNIEnv *env, jclass owner, jint how) {
    jmethodID many = (*env)->GetStaticMethodID(env, owner, "many", "(ZBCSIJLjava/lang/Object;FDFDFDFDFJ)F");
#define ARGUMENTS JNI_TRUE, (jbyte) -2, (jchar) 65533, (jshort) -4, -5, -6LL << 40, owner, 1.5f, 2.5, 3.5f, 4.5, 5.5f, 6.5, 7.5f, 8.5, 9.5f, 10LL
    if (how == 0) return (*env)->CallStaticFloatMethod(env, owner, many, ARGUMENTS);
    if (how == 1) return with_list(env, owner, many, ARGUMENTS);
    jvalue values[] = {{.z = 0}, {.b = -2}, {.c = 65533}, {.s = -4}, {.i = -5}, {.j = -6}, {.l = NULL}, {.f = 1}, {.d = 2},
                       {.f = 3}, {.d = 4}, {.f = 5}, {.d = 6}, {.f = 7}, {.d = 8}, {.f = 9}, {.j = 10}};
    return (*env)->CallStaticFloatMethodA(env, owner, many, values);
}

/* The identifier comes from a class that only inherits the method. */
NATIVE(jstring, nameOf)(JNIEnv *env, jclass owner, jobject named) {
    jclass plain = (*env)->FindClass(env, "NativeMembers$Plain");
    jclass from = (*env)->IsInstanceOf(env, named, plain) ? plain : (*env)->FindClass(env, "NativeMembers$Named");
    return (*env)->CallObjectMethod(env, named, (*env)->GetMethodID(env, from, "name", "()Ljava/lang/String;"));
}

NATIVE(jobject, throughIdentifier)(JNIEnv *env, jclass owner, jobject member, jboolean is_field) {
    if (is_field) return (*env)->ToReflectedField(env, owner, (*env)->FromReflectedField(env, member), JNI_FALSE);
    jclass string = (*env)->FindClass(env, "java/lang/String");
    return (*env)->ToReflectedMethod(env, string, (*env)->FromReflectedMethod(env, member), JNI_FALSE);
}

NATIVE(void, lookUp)(JNIEnv *env, jclass self, jclass owner, jstring name, jstring descriptor, jint kind) {
    const char *n = (*env)->GetStringUTFChars(env, name, NULL), *d = (*env)->GetStringUTFChars(env, descriptor, NULL);
    if (kind == 0) (*env)->GetMethodID(env, owner, n, d);
    if (kind == 1) (*env)->GetStaticMethodID(env, owner, n, d);
    if (kind == 2) (*env)->GetFieldID(env, owner, n, d);
    if (kind == 3) (*env)->GetStaticFieldID(env, owner, n, d);
    (*env)->ReleaseStringUTFChars(env, name, n);
    (*env)->ReleaseStringUTFChars(env, descriptor, d);
}
