/* Calls the example app's native method, as its activity would. */
#include "example.c"

static jstring as_it_is(JNIEnv *env, const char *text) { return (jstring)strcpy(malloc(strlen(text) + 1), text); }

int main(void)
{
    JNIEnv env = &(struct JNINativeInterface_){.NewStringUTF = as_it_is};
    const char *name = (const char *)Java_clshim_example_MainActivity_deviceName(&env, NULL);
    puts(name ? name : "null");
    return 0;
}
