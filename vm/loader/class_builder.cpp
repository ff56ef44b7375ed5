#include "vm/loader/class_builder.hpp"

#include <algorithm>
#include <bit>

#include "classfile/annotations.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/mirrors.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/modules.hpp"
#include "vm/runtime/alignment.hpp"
#include "vm/runtime/code.hpp"
#include "vm/runtime/low_memory.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm {
namespace {

constinit const KnownField<Object*> kMirrorLoader{"java/lang/Class", "classLoader"};
constinit const KnownField<Object*> kMirrorModule{"java/lang/Class", "module"};
constinit const KnownField<Object*> kMirrorComponent{"java/lang/Class", "componentType"};
constinit const KnownField<Object*> kMirrorData{"java/lang/Class", "classData"};

constexpr std::string_view kWithNativeRecord[] = {"java/lang/Class",
                                                  "java/lang/ClassLoader",
                                                  "java/lang/Module",
                                                  "java/lang/invoke/MemberName",
                                                  "java/lang/invoke/ResolvedMethodName",
                                                  "jdk/internal/vm/Continuation"};

constexpr std::pair<std::string_view, ReferenceStrength> kReferenceClasses[] = {
    {"java/lang/ref/SoftReference", ReferenceStrength::Soft},
    {"java/lang/ref/WeakReference", ReferenceStrength::Weak},
    {"java/lang/ref/FinalReference", ReferenceStrength::Final},
    {"java/lang/ref/PhantomReference", ReferenceStrength::Phantom},
};

// After its native record, a mirror has a hidden field for the class's `mortal_loader`.
constexpr uint32_t kMortalLoaderOffset = sizeof(Object) + sizeof(void*);

bool is_boot_class(const Class& klass, std::string_view name) { return klass.name == name && klass.loader->is_boot(); }

template <typename M, typename Info>
std::span<M> make_members(Class& klass, const std::vector<Info>& infos) {
  const std::span members(new M[infos.size()], infos.size());
  for (size_t i = 0; i < infos.size(); ++i) {
    static_cast<Member&>(members[i]) = {&klass, infos[i].name, infos[i].descriptor, infos[i].access,
                                        static_cast<uint16_t>(i)};
  }
  return members;
}

void inherit_supertypes(Class& klass) {
  if (klass.super != nullptr) {
    klass.display = klass.super->display;
    klass.all_interfaces = klass.super->all_interfaces;
  }
  const size_t depth = klass.super != nullptr ? klass.super->display_index + 1 : 0;
  if (!klass.is_interface() && !klass.is_array() && depth < Class::kDisplaySize) {
    klass.display_index = depth;
    klass.display[depth] = &klass;
  }
  auto add = [&](Class* interface) {
    if (std::ranges::count(klass.all_interfaces, interface) == 0) klass.all_interfaces.push_back(interface);
  };
  for (Class* interface : klass.interfaces) {
    add(interface);
    std::ranges::for_each(interface->all_interfaces, add);
  }
  for (const Class* interface : klass.all_interfaces) {
    uint32_t& entry = klass.interface_table[interface->interface_bucket];
    entry = entry == 0 ? reinterpret_cast<uintptr_t>(interface) : Class::kSharedBucket;
  }
  // In turn, since interfaces that are loaded together tend to meet in a class.
  static std::atomic<uint32_t> interfaces_built = 0;
  if (klass.is_interface()) klass.interface_bucket = interfaces_built++ % Class::kInterfaceBuckets;
}

// Largest first leaves no gaps, once the small fields have filled the end of the superclass.
void lay_out_instance(Class& klass) {
  size_t end = klass.super != nullptr ? klass.super->instance_size : sizeof(Object);
  if (klass.loader->is_boot() && std::ranges::count(kWithNativeRecord, klass.name) > 0) end += sizeof(void*);
  if (klass.super != nullptr) klass.reference_offsets = klass.super->reference_offsets;
  if (is_boot_class(klass, "java/lang/Class")) {
    klass.reference_offsets.push_back(kMortalLoaderOffset);
    end += sizeof(void*);
  }
  const bool is_reference = is_boot_class(klass, "java/lang/ref/Reference");

  auto place = [&](size_t size, size_t limit) {
    for (Field& field : klass.fields) {
      if (field.is_static() || field.offset != 0 || classfile::size_of(field.type) != static_cast<int>(size)) continue;
      if (align_up(end, size) + size > limit) return;
      field.offset = static_cast<int64_t>(align_up(end, size));
      end = field.offset + size;
      const bool is_referent = is_reference && field.name == "referent";
      if (field.type == Type::Reference && !is_referent) klass.reference_offsets.push_back(field.offset);
    }
  };
  for (const size_t size : {4, 2, 1}) place(size, align_up(end, 8));
  for (const size_t size : {8, 4, 2, 1}) place(size, SIZE_MAX);
  klass.instance_size = end;
}

// A word each, with the references first.
void lay_out_statics(Class& klass) {
  const auto count = std::ranges::count_if(klass.fields, &Field::is_static);
  if (count == 0) return;
  auto* const words = new Object*[count]();
  Object** next = words;
  for (const bool references : {true, false}) {
    for (Field& field : klass.fields) {
      if (field.is_static() && (field.type == Type::Reference) == references) field.static_address = next++;
    }
    if (references) klass.static_references = {words, next};
  }
}

void read_vm_annotations(Method& method) {
  // Far cheaper than reading annotations, and most methods have none.
  if (!method.info->attributes.find(method.pool(), "RuntimeVisibleAnnotations")) return;
  const auto annotations = classfile::read_annotations(method.pool(), method.info->attributes);
  if (!annotations) return;
  for (const classfile::Annotation& annotation : *annotations) {
    method.is_caller_sensitive |= annotation.descriptor == "Ljdk/internal/reflect/CallerSensitive;";
    method.is_lambda_form |= annotation.descriptor == "Ljava/lang/invoke/LambdaForm$Compiled;";
    method.is_hidden |= annotation.descriptor == "Ljdk/internal/vm/annotation/Hidden;";
  }
}

void describe_method(Method& method, Edition& edition) {
  method.edition = &edition;
  method.info = &edition.file->methods[method.index];
  const classfile::CallShape shape = classfile::call_shape(method.descriptor);
  method.result = shape.result;
  method.frame_slots = method.argument_slots = shape.parameter_slots + (method.is_static() ? 0 : 1);
  if (const auto& code = method.info->code) {
    method.local_slots = code->max_locals;
    method.frame_slots = code->max_locals + code->max_stack + kSpareSlots;
  }
  method.is_hidden = method.holder->is_hidden;
}

void classify_instances(Class& klass) {
  if (klass.super == nullptr) return;
  klass.native_roots = klass.super->native_roots;
  if (is_boot_class(klass, "java/lang/ClassLoader")) klass.native_roots = NativeRoots::OfLoader;
  if (is_boot_class(klass, "jdk/internal/vm/Continuation")) klass.native_roots = NativeRoots::OfContinuation;
  klass.strength = klass.super->strength;
  for (const auto& [name, strength] : kReferenceClasses) {
    if (is_boot_class(klass, name)) klass.strength = strength;
  }
  const Method* finalize = klass.declared_method("finalize", "()V");
  if (finalize == nullptr || finalize->is_static() || !options().finalization) {
    klass.has_finalizer = klass.super->has_finalizer;
  } else {
    klass.has_finalizer = !finalize->info->code || finalize->info->code->bytecode.size() > 1;
  }
}

}  // namespace

void build_edition(Edition& edition) {
  edition.resolved_entries = std::make_unique<std::atomic<void*>[]>(edition.pool().size());
  edition.methods = make_members<Method>(*edition.holder, edition.file->methods);
  for (Method& method : edition.methods) describe_method(method, edition);
}

void build_class(Thread& thread, Class& klass, bool honour_vm_annotations) {
  inherit_supertypes(klass);
  klass.fields = make_members<Field>(klass, klass.file->fields);
  for (Field& field : klass.fields) field.type = classfile::type_of(field.descriptor);
  lay_out_instance(klass);
  lay_out_statics(klass);
  build_edition(klass.first_edition);
  klass.methods = klass.first_edition.methods;
  if (honour_vm_annotations) std::ranges::for_each(klass.methods, read_vm_annotations);
  build_vtable(thread, klass);
  klass.vtable_entries = klass.vtable.data();
  classify_instances(klass);
}

Class& build_array_class(Class& component, Class& object_class, std::vector<Class*> interfaces) {
  Class& klass = new_low<Class>();
  klass.name = '[' + component.descriptor();
  klass.access = (component.access & classfile::kPublic) | classfile::kFinal | classfile::kAbstract;
  klass.loader = component.loader;
  klass.module = component.module;
  klass.is_jdk = component.is_jdk;
  klass.super = &object_class;
  klass.interfaces = std::move(interfaces);
  klass.component = &component;
  klass.element_type = component.type;
  klass.element_shift = std::countr_zero<unsigned>(classfile::size_of(component.type));
  klass.vtable = object_class.vtable;
  klass.vtable_entries = klass.vtable.data();
  klass.state = Class::State::Initialized;
  inherit_supertypes(klass);
  return klass;
}

Class& build_primitive_class(Type type) {
  Class& klass = new_low<Class>();
  klass.name = classfile::keyword(type);
  klass.type = type;
  klass.access = classfile::kPublic | classfile::kFinal | classfile::kAbstract;
  klass.loader = &Loader::boot();
  klass.module = &module_for(Loader::boot(), "java/lang");
  klass.is_jdk = true;
  klass.state = Class::State::Initialized;
  return klass;
}

void create_mirror(Thread& thread, Class& klass, Object* class_data) {
  Object* mirror = allocate_object(thread, *kClassClass);
  mirror->native_record<Class>() = &klass;
  store_reference(mirror->at<Object*>(kMortalLoaderOffset), klass.mortal_loader);
  kMirrorLoader.set(mirror, klass.loader->object());
  kMirrorData.set(mirror, class_data);
  if (klass.is_array()) kMirrorComponent.set(mirror, klass.component->mirror);
  for (Field& field : klass.fields) {
    if (field.is_static()) field.offset = static_cast<std::byte*>(field.static_address) - &mirror->at<std::byte>(0);
  }
  klass.mirror = mirror;
  jdk::complete_mirror(klass);
  set_mirror_module(klass);
}

void set_mirror_module(Class& klass) { kMirrorModule.set(klass.mirror, klass.module->object); }

}  // namespace craton::vm
