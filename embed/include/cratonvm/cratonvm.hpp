#pragma once

// A Java virtual machine inside a C++ program:
//
//   cratonvm::Vm vm({.class_path = {"app.jar"}, .gpu = true});
//   cratonvm::Array<float> samples = vm.new_array<float>(1 << 20);
//   std::ranges::fill(samples.span(), 1.0F);
//   vm.find_class("com.example.Audio").call_static("amplify", samples, 0.5F);
//
// Arguments, results, fields and the parameters of native methods take these types:
//
//   bool, char16_t, float, double        boolean, char, float, double
//   int8_t, int16_t, int32_t, int64_t    byte, short, int, long (uint8_t is a byte too)
//   std::string                          String, as UTF-8; anything like a string_view will do as an argument
//   Object, Class, Array<T>, nullptr     any reference, a Class, a primitive array, null
//   std::vector<T>                       a copy of an array
//   std::optional<T>                     T, or null
//
// Values are widened, boxed and unboxed as in Java. Everything here may be used from any thread.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace cratonvm {

namespace detail {
struct Access;
struct Callee;
struct Root;
}  // namespace detail

class Class;
template <typename Signature>
class Method;

// A reference to a Java object, or null. The object lives, and stays in place, for as long as any copy does.
//
// A `method` is a name, and the overload is chosen as Java would from the arguments' run-time types, public ones
// first. A name with a descriptor, as in "remove(I)Ljava/lang/Object;", leaves no choice.
class Object {
 public:
  Object() = default;

  explicit operator bool() const { return root_ != nullptr; }
  // Java's ==, not equals.
  bool operator==(const Object& other) const;

  template <typename Result = void, typename... Args>
  Result call(std::string_view method, const Args&... arguments) const;

  template <typename T>
  T get(std::string_view field) const;
  template <typename T>
  void set(std::string_view field, const T& value) const;

  // This object as a string, an array, a Class or the value in a box.
  template <typename T>
  T as() const;

  Class type() const;

 private:
  friend detail::Access;
  std::shared_ptr<const detail::Root> root_;
};

// A java.lang.Class. As an Object it has that class's own methods, such as getName.
class Class : public Object {
 public:
  Class() = default;
  explicit Class(Object object);

  template <typename... Args>
  Object create(const Args&... arguments) const;

  template <typename Result = void, typename... Args>
  Result call_static(std::string_view method, const Args&... arguments) const;

  // Look a method up once, as in static_method<double(double, int32_t)>("scalb"). Primitive parameters and results must
  // have exactly the declared types, though any result may be void. An instance method takes its receiver first.
  template <typename Signature>
  Method<Signature> static_method(std::string_view name) const;
  template <typename Signature>
  Method<Signature> method(std::string_view name) const;

  template <typename T>
  T get_static(std::string_view field) const;
  template <typename T>
  void set_static(std::string_view field, const T& value) const;

  // Makes `function` the body of a method that this class declares native. For an instance method its first parameter
  // is the receiver. What it throws reaches Java: a JavaException as itself, anything else as a RuntimeException.
  template <typename Function>
  void define_native(std::string_view method, Function function) const;

  // Runs main(String[]) as `java` does: an exception goes to the thread's handler, and makes the result 1 and not 0.
  int run_main(const std::vector<std::string>& arguments = {}) const;
};

// A method that has been looked up. It keeps its class alive, and a call runs the receiver's override.
template <typename Result, typename... Args>
class Method<Result(Args...)> {
 public:
  Result operator()(const Args&... arguments) const;

 private:
  friend Class;
  Method(const Class& owner, bool is_static, std::string_view name);

  std::shared_ptr<const detail::Callee> callee_;
};

// An array of a primitive type. Its elements are Java's own, not a copy.
template <typename T>
class Array : public Object {
 public:
  Array() = default;
  explicit Array(Object object);

  // Valid while any reference to the array is held, across calls and collections. Empty for null.
  //
  // It first fetches whatever a kernel has left on the GPU. An older span, like operator[], fetches only what it
  // touches, by a page fault: a system call, or a thread that blocks SIGSEGV, needs a span taken since the last kernel.
  std::span<T> span() const;

  size_t size() const { return *this ? elements_.size() : 0; }
  T* begin() const { return span().data(); }
  T* end() const { return *this ? elements_.data() + elements_.size() : nullptr; }
  T& operator[](size_t index) const { return elements_[index]; }

 private:
  std::span<T> elements_;
};

// The host's own memory, which Java may use in place until the loan ends. Whatever Java has kept or made of it then
// throws an IllegalStateException.
class Loan {
 public:
  Loan(Loan&& other) noexcept = default;
  Loan& operator=(Loan&& other) = delete;
  ~Loan() { end(); }

  // A new direct buffer in the native byte order: a FloatBuffer for floats, and so on. It can hold less than 2 GB.
  Object buffer() const;
  // A java.lang.foreign.MemorySegment, of any size. It needs JDK 21 or later.
  Object segment() const;

  // Waits for the accesses, kernels and I/O under way on any thread. The memory then holds all that Java has written,
  // and the VM never touches it again. Other threads must not use this object meanwhile.
  void end() noexcept;

 private:
  friend class Vm;
  Loan(std::span<const std::byte> bytes, char element, bool is_read_only);

  Object segment_;
  Object scope_;
  char element_;
};

// The VM could not start, a member does not exist, or a value has the wrong type. Also the base of the next two.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Java threw an exception. what() is its toString(). The text stays readable after the Vm has gone.
class JavaException : public Error {
 public:
  // For a native method to throw.
  explicit JavaException(const Object& throwable);

  const Object& throwable() const { return details_->throwable; }
  const std::string& class_name() const { return details_->class_name; }
  const std::string& message() const { return details_->message; }
  // As printStackTrace writes it, causes included.
  const std::string& trace() const { return details_->trace; }

 private:
  friend detail::Access;
  struct Details {
    Object throwable;
    std::string summary;
    std::string class_name;
    std::string message;
    std::string trace;
  };
  explicit JavaException(std::shared_ptr<const Details> details);

  std::shared_ptr<const Details> details_;
};

// Java called System.exit or Runtime.halt, and Options::allow_exit is off. The VM goes on.
class ExitRequest : public Error {
 public:
  explicit ExitRequest(int status);
  int status() const { return status_; }

 private:
  int status_;
};

enum class LogLevel : uint8_t { Trace, Debug, Info, Warn, Error };

struct Options {
  std::vector<std::string> class_path = {};  // Folders, jars and "folder/*". Empty: CLASSPATH, else the current folder.
  std::map<std::string, std::string> properties = {};
  std::string java_home = {};  // Empty: JAVA_HOME, else the java on PATH.
  size_t max_heap = 0;         // In bytes. 0: a quarter of memory.

  bool gpu = false;
  std::optional<uint64_t> gpu_min_work = {};  // Offload every admitted nest of at least so many iterations.
  // For code that one cannot annotate. A pattern is a glob over "package.Class.method", and a hint is named as in
  // AdmissionHint: {"com.example.*", "ALLOW_FP_REASSOCIATION"}.
  std::vector<std::string> gpu_exclude = {};
  std::vector<std::pair<std::string, std::string>> gpu_hints = {};

  // Any of the launcher's VM options, as in "-ea" or "--gpu-admit=strict". They win over the fields above.
  std::vector<std::string> arguments = {};

  bool allow_exit = false;     // Whether Java may end the process.
  bool allow_signals = false;  // Whether Java may take SIGINT, SIGTERM and the like.

  // The VM calls these two from any thread, and they must neither throw nor call back into it.
  std::function<void(int status)> on_exit = {};  // Told of each System.exit and Runtime.halt, allowed or not.
  std::function<void(LogLevel level, std::string_view logger, std::string_view message)> log = {};  // Else stderr.
  std::string log_levels = {};  // As in "info" or "gpu.offload=debug". Empty: CRATONVM_LOG.
};

// The verdict on one method, and what became of its loops.
struct OffloadDecision {
  std::string class_name;
  std::string method;
  std::string descriptor;
  bool eligible = false;
  std::string reason;       // If it was rejected, as in "Allocation".
  std::string explanation;  // As --print-gpu-decisions has it.
  uint64_t gpu_launches = 0;
  uint64_t cpu_parallel_runs = 0;
  uint64_t deopts = 0;  // Launches that the CPU had to finish.
  uint64_t compiles = 0;
};

struct OffloadReport {
  std::optional<std::string> device;
  uint64_t bytes_to_device = 0;
  uint64_t bytes_to_host = 0;
  std::vector<OffloadDecision> decisions;
};

// The virtual machine. A process can start one, once.
class Vm {
 public:
  // The calling thread becomes Java's "main". Others join as daemons at their first call, and leave when they end.
  explicit Vm(const Options& options = {});
  Vm(const Vm&) = delete;
  Vm& operator=(const Vm&) = delete;
  // Waits for Java's non-daemon threads and runs the shutdown hooks. Destroy it on the thread that made it, or after
  // that has ended, with no call in progress. Objects may outlive it, but using one then is an Error.
  ~Vm();

  // By its binary name, as in "java.util.Map$Entry", through the system class loader.
  Class find_class(std::string_view name) const;

  // Filled with zeros.
  template <typename T>
  Array<T> new_array(size_t length) const;

  // The elements are primitives other than bool, or std::byte. If they are const, Java can only read them.
  template <typename T, size_t Extent>
  [[nodiscard]] Loan lend(std::span<T, Extent> memory) const;

  // What has been decided and done so far. Empty unless offload, its decisions or its report was asked for.
  OffloadReport offload_report() const;
};

// A description of the machine's GPUs, for people. It needs no Vm. Throws an Error that says why if there is none.
std::string describe_devices();

struct Explanation {
  std::string text;  // For people.
  std::string json;
  size_t rejected_kernels = 0;  // Methods with @GpuKernel of which nothing would be offloaded.
  size_t unreadable_classes = 0;
};

// The verdict on every loop and parallel stream in `path`: jars, folders and "folder/*", joined by colons. It runs none
// of their code, and needs no Vm. Of the options it heeds the JDK, --gpu-admit, exclusions, hints, and the class path,
// which supplies the libraries, and stands in for an empty `path`. Throws an Error if a part of `path` cannot be read.
Explanation explain(const std::string& path, const Options& options = {});

}  // namespace cratonvm
#pragma GCC visibility pop

#include "detail.hpp"
