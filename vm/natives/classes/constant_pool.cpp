// jdk.internal.reflect.ConstantPool, through which Java parses annotations.

#include <algorithm>

#include "vm/loader/loader.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/natives/exports.hpp"
#include "vm/reflection/constants.hpp"
#include "vm/reflection/members.hpp"

namespace craton::vm::jdk {
namespace {

using classfile::ConstantPool;
using classfile::Tag;

constinit const KnownClass kPool{"jdk/internal/reflect/ConstantPool"};
constinit const KnownField<Object*> kPoolOwner{"jdk/internal/reflect/ConstantPool", "constantPoolOop"};

Object* pool_of(Thread& thread, Class& klass) {
  if (klass.file == nullptr) return nullptr;
  Object* pool = kPool.allocate(thread);
  kPoolOwner.set(pool, klass.mirror);
  return pool;
}

int32_t size_of_pool(Thread& /*thread*/, Class& klass) { return static_cast<int32_t>(size_of_reflected_pool(klass)); }

PoolEntry entry_at(Thread& thread, Class& klass, int32_t index) {
  if (index <= 0 || index >= size_of_pool(thread, klass)) {
    throw_new(thread, kIllegalArgument, "Constant pool index out of bounds");
  }
  return entry_of_reflected_pool(klass, index);
}

Tag tag_at(Thread& thread, Class& klass, int32_t index) {
  const PoolEntry entry = entry_at(thread, klass, index);
  return entry.edition->pool().tag(entry.index);
}

[[noreturn]] void throw_wrong_type(Thread& thread) {
  throw_new(thread, kIllegalArgument, "Wrong type at constant pool index");
}

// The index, once it is known to be that of an entry of the first edition with one of these tags.
template <Tag... Allowed>
uint16_t checked(Thread& thread, Class& klass, int32_t index) {
  const Tag tag = tag_at(thread, klass, index);
  if (((tag != Allowed) && ...) || tag != klass.pool().tag(index)) throw_wrong_type(thread);
  return static_cast<uint16_t>(index);
}

constexpr auto checked_member = checked<Tag::Fieldref, Tag::Methodref, Tag::InterfaceMethodref>;

template <Tag Kind, auto Read>
auto value_at(Thread& thread, Class& klass, int32_t index) {
  const PoolEntry entry = entry_at(thread, klass, index);
  if (entry.edition->pool().tag(entry.index) != Kind) throw_wrong_type(thread);
  return (entry.edition->pool().*Read)(entry.index);
}

template <Tag Kind, auto Read>
Object* text_at(Thread& thread, Class& klass, int32_t index) {
  return intern(thread, value_at<Kind, Read>(thread, klass, index));
}

Class* class_at(Thread& thread, Class& klass, int32_t index, bool loading) {
  const uint16_t entry = checked<Tag::Class>(thread, klass, index);
  return loading ? &resolve_class(thread, klass.first_edition, entry)
                 : klass.loader->find_loaded(klass.pool().class_name(entry));
}

template <auto Lookup, Tag... Allowed>
Object* member_at(Thread& thread, Class& klass, int32_t index, bool loading) {
  const classfile::MemberRef reference = klass.pool().member(checked<Allowed...>(thread, klass, index));
  Class* holder = class_at(thread, klass, reference.class_index, loading);
  if (holder == nullptr) return nullptr;
  auto* member = Lookup(*holder, reference.name, reference.descriptor);
  if (member == nullptr) throw_new(thread, "java/lang/RuntimeException", "Unable to look up member in target class");
  return reflect(thread, *member);
}

constexpr auto field_at = member_at<lookup_field, Tag::Fieldref>;
constexpr auto method_at = member_at<lookup_method, Tag::Methodref, Tag::InterfaceMethodref>;

Array* member_parts_at(Thread& thread, Class& klass, int32_t index) {
  const classfile::MemberRef reference = klass.pool().member(checked_member(thread, klass, index));
  return string_array(thread, std::array{reference.class_name, reference.name, reference.descriptor});
}

Array* name_and_type_at(Thread& thread, Class& klass, int32_t index) {
  const auto [name, descriptor] = klass.pool().name_and_type(checked<Tag::NameAndType>(thread, klass, index));
  return string_array(thread, std::array{name, descriptor});
}

int32_t class_index_at(Thread& thread, Class& klass, int32_t index) {
  return klass.pool().first(checked_member(thread, klass, index));
}

int32_t name_and_type_index_at(Thread& thread, Class& klass, int32_t index) {
  const bool is_call_site = tag_at(thread, klass, index) == Tag::InvokeDynamic;
  return klass.pool().second(is_call_site ? index : checked_member(thread, klass, index));
}

}  // namespace

// The third argument is the pool's `constantPoolOop`, which here is the class.
#define CRATON_POOL_FUNCTION(Result, name) \
  JNIEXPORT Result JVM_ConstantPool##name(JNIEnv* env, jobject /*pool*/, jclass klass, jint index)

extern "C" {
JNIEXPORT jobject JVM_GetClassConstantPool(JNIEnv* env, jclass klass) { return run<pool_of>(env, klass); }
JNIEXPORT jint JVM_ConstantPoolGetSize(JNIEnv* env, jobject /*pool*/, jclass klass) {
  return run<size_of_pool>(env, klass);
}
CRATON_POOL_FUNCTION(jbyte, GetTagAt) { return static_cast<jbyte>(run<tag_at>(env, klass, index)); }
CRATON_POOL_FUNCTION(jint, GetIntAt) {
  return run<value_at<Tag::Integer, &ConstantPool::int_value>>(env, klass, index);
}
CRATON_POOL_FUNCTION(jlong, GetLongAt) {
  return run<value_at<Tag::Long, &ConstantPool::long_value>>(env, klass, index);
}
CRATON_POOL_FUNCTION(jfloat, GetFloatAt) {
  return run<value_at<Tag::Float, &ConstantPool::float_value>>(env, klass, index);
}
CRATON_POOL_FUNCTION(jdouble, GetDoubleAt) {
  return run<value_at<Tag::Double, &ConstantPool::double_value>>(env, klass, index);
}
CRATON_POOL_FUNCTION(jstring, GetStringAt) {
  return run<text_at<Tag::String, &ConstantPool::string>>(env, klass, index);
}
CRATON_POOL_FUNCTION(jstring, GetUTF8At) { return run<text_at<Tag::Utf8, &ConstantPool::utf8>>(env, klass, index); }
CRATON_POOL_FUNCTION(jclass, GetClassAt) { return run<class_at>(env, klass, index, true); }
CRATON_POOL_FUNCTION(jclass, GetClassAtIfLoaded) { return run<class_at>(env, klass, index, false); }
CRATON_POOL_FUNCTION(jobject, GetFieldAt) { return run<field_at>(env, klass, index, true); }
CRATON_POOL_FUNCTION(jobject, GetFieldAtIfLoaded) { return run<field_at>(env, klass, index, false); }
CRATON_POOL_FUNCTION(jobject, GetMethodAt) { return run<method_at>(env, klass, index, true); }
CRATON_POOL_FUNCTION(jobject, GetMethodAtIfLoaded) { return run<method_at>(env, klass, index, false); }
CRATON_POOL_FUNCTION(jobject, GetMemberRefInfoAt) { return run<member_parts_at>(env, klass, index); }
CRATON_POOL_FUNCTION(jobject, GetNameAndTypeRefInfoAt) { return run<name_and_type_at>(env, klass, index); }
CRATON_POOL_FUNCTION(jint, GetClassRefIndexAt) { return run<class_index_at>(env, klass, index); }
CRATON_POOL_FUNCTION(jint, GetNameAndTypeRefIndexAt) { return run<name_and_type_index_at>(env, klass, index); }
}

}  // namespace craton::vm::jdk
