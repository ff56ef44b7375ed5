// A native agent that asks for a capability, an event and a function that the VM lacks.
#include <jvmti.h>

#include <cstdio>

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* /*reserved*/) {
  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_2) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities wanted = {};
  wanted.can_pop_frame = 1;
  const jvmtiError capability = jvmti->AddCapabilities(&wanted);
  const jvmtiError event = jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_COMPILED_METHOD_LOAD, nullptr);
  const jvmtiError function = jvmti->FollowReferences(0, nullptr, nullptr, nullptr, nullptr);
  char* name = nullptr;
  jvmti->GetErrorName(function, &name);
  std::printf("%s: %d %d %d %s\n", options, capability, event, function, name);
  return JNI_OK;
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM* /*vm*/) { std::puts("unloaded"); }
