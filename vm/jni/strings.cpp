// Strings, as UTF-16 and as modified UTF-8.
#include "vm/jdk/strings.hpp"

#include <algorithm>
#include <cstring>

#include "classfile/modified_utf8.hpp"
#include "vm/jni/env.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm::jni {
namespace {

Object* string_at(Thread& thread, jstring handle) { return non_null(thread, object_of(handle)); }

void report_copy(jboolean* is_copy, bool copied) {
  if (is_copy != nullptr) *is_copy = copied;
}

// With a terminator, for release_copy to free.
template <typename Unit, typename Text>
const Unit* copy_for_native(const Text& text) {
  auto* copy = new Unit[text.size() + 1];
  std::copy_n(text.c_str(), text.size() + 1, copy);
  return copy;
}

template <typename Unit>
void release_copy(JNIEnv* /*env*/, jstring /*string*/, const Unit* copy) {
  delete[] copy;
}

std::u16string region_of(Thread& thread, jstring string, jsize start, jsize count) {
  const StringChars chars = chars_of(string_at(thread, string));
  if (start < 0 || count < 0 || start > chars.length() - count) {
    throw_new(thread, "java/lang/StringIndexOutOfBoundsException");
  }
  std::u16string region(count, u'\0');
  for (jsize i = 0; i < count; ++i) region[i] = chars[start + i];
  return region;
}

jstring new_string_utf16(JNIEnv* env, const jchar* chars, jsize length) {
  return enter(env, [&](Thread& thread) {
    if (length < 0) throw_new(thread, "java/lang/NegativeArraySizeException", std::to_string(length));
    return new_string(thread, std::u16string_view(reinterpret_cast<const char16_t*>(chars), length));
  });
}

jstring new_string_utf8(JNIEnv* env, const char* text) {
  return enter(env, [&](Thread& thread) { return text != nullptr ? new_string(thread, text) : nullptr; });
}

jsize get_length(JNIEnv* env, jstring string) {
  return enter(env, [&](Thread& thread) { return chars_of(string_at(thread, string)).length(); });
}

jlong get_long_utf8_length(JNIEnv* env, jstring string) {
  return enter(env,
               [&](Thread& thread) { return static_cast<jlong>(to_modified_utf8(string_at(thread, string)).size()); });
}

jsize get_utf8_length(JNIEnv* env, jstring string) {
  return static_cast<jsize>(std::min<jlong>(get_long_utf8_length(env, string), INT32_MAX));
}

const jchar* get_chars(JNIEnv* env, jstring string, jboolean* is_copy) {
  report_copy(is_copy, true);
  return enter(env, [&](Thread& thread) { return copy_for_native<jchar>(to_utf16(string_at(thread, string))); });
}

const char* get_utf8_chars(JNIEnv* env, jstring string, jboolean* is_copy) {
  report_copy(is_copy, true);
  return enter(env, [&](Thread& thread) { return copy_for_native<char>(to_modified_utf8(string_at(thread, string))); });
}

void get_region(JNIEnv* env, jstring string, jsize start, jsize count, jchar* buffer) {
  enter(env, [&](Thread& thread) { std::ranges::copy(region_of(thread, string, start, count), buffer); });
}

void get_utf8_region(JNIEnv* env, jstring string, jsize start, jsize count, char* buffer) {
  enter(env, [&](Thread& thread) {
    const std::string text = classfile::encode_modified_utf8(region_of(thread, string, start, count));
    if (buffer != nullptr) std::memcpy(buffer, text.c_str(), text.size() + 1);
  });
}

// Only a string that is held as Latin-1 needs a copy.
const jchar* get_critical(JNIEnv* env, jstring handle, jboolean* is_copy) {
  return enter(env, [&](Thread& thread) -> const jchar* {
    Object* string = string_at(thread, handle);
    const StringChars chars = chars_of(string);
    report_copy(is_copy, chars.is_latin1);
    return chars.is_latin1 ? copy_for_native<jchar>(to_utf16(string)) : chars.bytes->data<jchar>();
  });
}

void release_critical(JNIEnv* env, jstring string, const jchar* chars) {
  enter(env, [&](Thread& thread) {
    if (chars_of(string_at(thread, string)).is_latin1) release_copy(env, string, chars);
  });
}

}  // namespace

void add_string_functions(FunctionTable& table) {
  table.NewString = new_string_utf16;
  table.NewStringUTF = new_string_utf8;
  table.GetStringLength = get_length;
  table.GetStringUTFLength = get_utf8_length;
  table.set(FunctionTable::Newer::GetStringUTFLengthAsLong, get_long_utf8_length);
  table.GetStringChars = get_chars;
  table.ReleaseStringChars = release_copy<jchar>;
  table.GetStringUTFChars = get_utf8_chars;
  table.ReleaseStringUTFChars = release_copy<char>;
  table.GetStringRegion = get_region;
  table.GetStringUTFRegion = get_utf8_region;
  table.GetStringCritical = get_critical;
  table.ReleaseStringCritical = release_critical;
}

}  // namespace craton::vm::jni
