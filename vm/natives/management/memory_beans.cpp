// The heap as the MXBeans show it: one pool, managed by one collector.
#include <malloc.h>

#include <algorithm>

#include "support/log.hpp"
#include "vm/loader/loader.hpp"
#include "vm/natives/exports.hpp"
#include "vm/natives/management/interface.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::jdk::management {
namespace {

constexpr Logger kLog{"vm.management"};

constexpr std::string_view kFactory = "sun/management/ManagementFactoryHelper";
constexpr std::string_view kExtendedCollector = "com/sun/management/internal/GarbageCollectorExtImpl";
constinit const KnownMethod kCreatePool{kFactory, "createMemoryPool"};
constinit const KnownMethod kCreateCollector{kFactory, "createGarbageCollector"};
constinit const KnownMethod kCreateExtendedCollector{kExtendedCollector, "createGarbageCollector"};
constinit const KnownClass kPoolBean{"java/lang/management/MemoryPoolMXBean"};
constinit const KnownClass kManagerBean{"java/lang/management/MemoryManagerMXBean"};
constinit const KnownMethod kNewUsage{"java/lang/management/MemoryUsage", "<init>", "(JJJJ)V"};

constexpr int64_t kUndefined = -1;

std::atomic<Object*> pool_bean = nullptr;
std::atomic<Object*> collector_bean = nullptr;

// Threads that race each make a bean, and all use the first.
template <typename Create>
Array* sole_bean(Thread& thread, Class& type, std::atomic<Object*>& bean, Create create) {
  if (Object* none = nullptr; bean == none) bean.compare_exchange_strong(none, make_permanent(create()));
  return map_to_array(thread, type, std::array{bean.load()}, std::identity());
}

// With no thresholds, so that the pool's bean reports them as unsupported.
Array* pools(Thread& thread) {
  return sole_bean(thread, *kPoolBean, pool_bean, [&] {
    return kCreatePool.call<Object*>(thread, new_string(thread, "Heap"), true, kUndefined, kUndefined);
  });
}

Array* managers(Thread& thread) {
  return sole_bean(thread, *kManagerBean, collector_bean, [&] {
    // The module jdk.management is optional.
    const bool is_extended = find_boot_class(thread, kExtendedCollector) != nullptr;
    return (is_extended ? kCreateExtendedCollector : kCreateCollector)
        .call<Object*>(thread, new_string(thread, "MarkSweep"), nullptr);
  });
}

Object* describe(Thread& thread, HeapUsage usage) {
  return kNewUsage.construct(thread, options().initial_heap, usage.used, usage.committed, heap_statistics().limit);
}

Object* current_usage(Thread& thread) {
  const HeapStatistics heap = heap_statistics();
  return describe(thread, {heap.used, heap.committed});
}

Object* peak_usage(Thread& thread) { return describe(thread, heap_statistics().peak); }
Object* usage_after_collection(Thread& thread) { return describe(thread, heap_statistics().last_collection.after); }

// Classes and translated code come from malloc, as does whatever else the process keeps outside the heap.
Object* malloc_usage(Thread& thread) {
  const struct mallinfo2 totals = mallinfo2();
  return kNewUsage.construct(thread, kUndefined, totals.uordblks + totals.hblkhd, totals.arena + totals.hblkhd,
                             kUndefined);
}

jobject memory_usage(JNIEnv* env, jboolean of_heap) {
  return of_heap ? run<current_usage>(env) : run<malloc_usage>(env);
}

// The entry for a function that has no use for the bean that it is asked about.
template <auto Function>
jobject of_any_bean(JNIEnv* env, jobject /*bean*/) {
  return run<Function>(env);
}

struct AttributeInfo {
  const char* name;
  char type;
  const char* description;
};

// GcInfo insists on at least one attribute of the collector's own.
jint collection_attributes(JNIEnv* /*env*/, jobject /*collector*/, AttributeInfo* attributes, jint /*count*/) {
  attributes[0] = {"GcThreadCount", 'I', "Number of threads that collect"};
  return 1;
}

struct CollectionReport {
  jlong number;  // 0 if there has been none.
  jlong start_time;
  jlong end_time;
  jobjectArray usage_before;
  jobjectArray usage_after;
  jint attribute_capacity;
  jvalue* attributes;
  jint attribute_count;
};

void last_collection(JNIEnv* env, jobject /*collector*/, CollectionReport* report) {
  report->number = 0;
  jni::enter(env, [&](Thread& thread) {
    const HeapStatistics heap = heap_statistics();
    const auto fill = [&](jobjectArray usages, HeapUsage usage) {
      Object* described = describe(thread, usage);
      store_reference(jni::array_of(usages)->data<Object*>()[0], described);
    };
    fill(report->usage_before, heap.last_collection.before);
    fill(report->usage_after, heap.last_collection.after);
    report->start_time = uptime_at(heap.last_collection.start);
    report->end_time = uptime_at(heap.last_collection.end);
    report->attributes[0].i = 1;
    report->attribute_count = 1;
    report->number = heap.collections;
  });
}

// Monitoring libraries add such a listener as they start, and would fail altogether if it were refused.
void set_collection_notifications(JNIEnv* /*env*/, jobject /*collector*/, jboolean enabled) {
  if (enabled) kLog.log(LogLevel::Warn, "cratonvm sends no garbage collection notifications");
}

}  // namespace

void add_memory_entries(Table& table) {
  table.set(Entry::MemoryPools, of_any_bean<pools>);
  table.set(Entry::MemoryManagers, of_any_bean<managers>);
  table.set(Entry::PoolUsage, of_any_bean<current_usage>);
  table.set(Entry::PeakPoolUsage, of_any_bean<peak_usage>);
  table.set(Entry::PoolUsageAfterCollection, of_any_bean<usage_after_collection>);
  table.set(Entry::MemoryUsage, memory_usage);
  table.set(Entry::CollectionAttributes, collection_attributes);
  table.set(Entry::LastCollection, last_collection);
  table.set(Entry::SetCollectionNotifications, set_collection_notifications);
}

}  // namespace craton::vm::jdk::management
