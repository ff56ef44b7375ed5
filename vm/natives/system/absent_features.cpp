// Functions of features that this VM does not have. The JDK's libraries bind every import when they are opened, so
// each must exist.

#include <fmt/core.h>

#include "vm/natives/exports.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::jdk {
namespace {

void refuse_to_archive(Thread& thread) {
  throw_new(thread, kUnsupportedOperation, "cratonvm has no class data sharing archive");
}

// Their signatures vary, so there is no value to return that the caller would take for a failure.
[[noreturn]] void fail(std::string_view name) { abort_vm(fmt::format("{} is not implemented", name)); }

}  // namespace

// Class data sharing. With no archive, Java builds everything afresh.
extern "C" {
JNIEXPORT jboolean JVM_IsSharingEnabled(JNIEnv* /*env*/) { return JNI_FALSE; }
JNIEXPORT jboolean JVM_IsCDSDumpingEnabled(JNIEnv* /*env*/) { return JNI_FALSE; }
JNIEXPORT jboolean JVM_IsDumpingClassList(JNIEnv* /*env*/) { return JNI_FALSE; }
JNIEXPORT jint JVM_GetCDSConfigStatus() { return 0; }
JNIEXPORT jboolean JVM_NeedsClassInitBarrierForCDS(JNIEnv* /*env*/, jclass /*klass*/) { return JNI_FALSE; }
JNIEXPORT jlong JVM_GetRandomSeedForDumping() { return 0; }
JNIEXPORT void JVM_InitializeFromArchive(JNIEnv* /*env*/, jclass /*klass*/) {}
}

extern "C" {
// Java then makes foreign calls through foreign_linker.cpp.
JNIEXPORT jboolean JVM_IsForeignLinkerSupported() { return JNI_FALSE; }
// There is no Flight Recorder to tell.
JNIEXPORT void JVM_ReportFinalizationComplete(JNIEnv* /*env*/, jobject /*finalized*/) {}
}

// Java calls these only after a yes about an archive.
#define CRATON_ARCHIVE_FUNCTIONS(X)    \
  X(DefineArchivedModules)             \
  X(DumpClassListToFile)               \
  X(DumpDynamicArchive)                \
  X(LogLambdaFormInvoker)              \
  X(LookupLambdaProxyClassFromArchive) \
  X(RegisterLambdaProxyClassForArchiving)

// clang-format off
// libverify's view of a class. The VM has its own verifier, and never opens that library.
#define CRATON_VERIFIER_FUNCTIONS(X)                                                                                  \
  X(FindClassFromClass) X(GetCPClassNameUTF) X(GetCPFieldClassNameUTF) X(GetCPFieldModifiers)                         \
  X(GetCPFieldSignatureUTF) X(GetCPMethodClassNameUTF) X(GetCPMethodModifiers) X(GetCPMethodNameUTF)                  \
  X(GetCPMethodSignatureUTF) X(GetClassCPEntriesCount) X(GetClassCPTypes) X(GetClassFieldsCount)                      \
  X(GetClassMethodsCount) X(GetClassNameUTF) X(GetFieldIxModifiers) X(GetMethodIxArgsSize) X(GetMethodIxByteCode)     \
  X(GetMethodIxByteCodeLength) X(GetMethodIxExceptionIndexes) X(GetMethodIxExceptionTableEntry)                       \
  X(GetMethodIxExceptionTableLength) X(GetMethodIxExceptionsCount) X(GetMethodIxLocalsCount) X(GetMethodIxMaxStack)   \
  X(GetMethodIxModifiers) X(GetMethodIxNameUTF) X(GetMethodIxSignatureUTF) X(IsConstructorIx) X(IsSameClassPackage)   \
  X(IsVMGeneratedMethodIx) X(ReleaseUTF)

// The natives that would call these are builtins.
#define CRATON_BYPASSED_FUNCTIONS(X)                                                                                  \
  X(CallStackWalk) X(CurrentCarrierThread) X(EnsureMaterializedForStackWalk_func) X(ExpandStackFrameInfo)             \
  X(FindScopedValueBindings) X(InitStackTraceElement) X(MoreStackWalk) X(ScopedValueCache) X(SetScopedValueCache)  \
  X(RegisterContinuationMethods) X(SetCurrentThread) X(SetStackWalkContinuation) X(TakeVirtualThreadListToUnblock)    \
  X(VirtualThreadDisableSuspend) X(VirtualThreadEnd) X(VirtualThreadHideFrames) X(VirtualThreadMount)                 \
  X(VirtualThreadPinnedEvent) X(VirtualThreadStart) X(VirtualThreadUnmount)
// clang-format on

#define CRATON_THROWS(name)                   \
  JNIEXPORT jobject JVM_##name(JNIEnv* env) { \
    run<refuse_to_archive>(env);              \
    return nullptr;                           \
  }
#define CRATON_FAILS(name) \
  JNIEXPORT void JVM_##name() { fail("JVM_" #name); }

extern "C" {
CRATON_ARCHIVE_FUNCTIONS(CRATON_THROWS)
CRATON_VERIFIER_FUNCTIONS(CRATON_FAILS)
CRATON_BYPASSED_FUNCTIONS(CRATON_FAILS)
}

}  // namespace craton::vm::jdk
