#include <pthread.h>

#define PAIR(name, First, Second)                                            \
    struct name { First a; Second b; };                                      \
    struct name name(struct name in, struct name (*back)(struct name)) {     \
        return back((struct name) {in.a + 1, in.b + 2});                     \
    }

#define TRIPLE(name, Type)                                                   \
    struct name { Type a, b, c; };                                           \
    struct name name(struct name in, struct name (*back)(struct name)) {     \
        return back((struct name) {in.a + 1, in.b + 2, in.c + 3});           \
    }

PAIR(two_longs, long, long)
PAIR(two_doubles, double, double)
PAIR(double_and_long, double, long)
TRIPLE(three_floats, float)
TRIPLE(three_longs, long)

void on_new_thread(void *(*run)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, NULL);
    pthread_join(thread, NULL);
}
