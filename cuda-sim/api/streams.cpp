// Streams, events and host functions.

#include "cuda-sim/api/call.hpp"

namespace craton::sim {
namespace {

// Events tell no real time: their clock counts executed instructions, a billion to the millisecond.
constexpr double kTicksPerMillisecond = 1e9;

void require_ready(Driver& driver, const Clock& clock) {
  if (!driver.scheduler.poll(clock)) throw Failure(CUDA_ERROR_NOT_READY);
}

uint64_t time_of(Driver& driver, CUevent handle) {
  const Event& event = driver.own(driver.events, handle);
  if (!event.time || !event.has_timing) violate(CUDA_ERROR_INVALID_HANDLE, "the event has not recorded a time");
  require_ready(driver, event.clock);
  return *event.time;
}

}  // namespace

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    require_flags(flags, CU_STREAM_NON_BLOCKING);
    non_null(stream) = driver.streams.add(driver.make_stream(driver.context(), flags == 0));
  });
}

// Its pending work stays pending.
CUresult cuStreamDestroy_v2(CUstream stream) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    driver.own(driver.streams, stream);
    driver.streams.erase(stream);
  });
}

CUresult cuStreamQuery(CUstream stream) {
  return call(__func__, Needs::Context,
              [&](Driver& driver) { require_ready(driver, Driver::work_of(driver.stream(stream))); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return call(__func__, Needs::Context,
              [&](Driver& driver) { driver.scheduler.wait(Driver::work_of(driver.stream(stream))); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    require_flags(flags, 0);
    Stream& queue = driver.stream(stream);
    queue.clock.join(driver.events[event].clock);
    driver.submit(queue, {"cuStreamWaitEvent", {}, [] { return Footprints(); }});
  });
}

CUresult cuThreadExchangeStreamCaptureMode(int* mode) {
  return call(__func__, Needs::Init, [&](Driver&) {
    if (non_null(mode) < CU_STREAM_CAPTURE_MODE_GLOBAL || *mode > CU_STREAM_CAPTURE_MODE_RELAXED) {
      violate(CUDA_ERROR_INVALID_VALUE, "there is no capture mode {}", *mode);
    }
    std::swap(*mode, capture_mode());
  });
}

CUresult cuLaunchHostFunc(CUstream stream, void (*function)(void*), void* data) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    auto run = [function = &non_null(function), data] {
      run_host_function(function, data);
      return Footprints();
    };
    driver.submit(driver.stream(stream), {"a host function", {}, run, true});
  });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    require_flags(flags, CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING);
    non_null(event) = driver.events.add(Event{&driver.context(), (flags & CU_EVENT_DISABLE_TIMING) == 0, {}, nullptr});
  });
}

CUresult cuEventDestroy_v2(CUevent event) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    driver.own(driver.events, event);
    driver.events.erase(event);
  });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    Event& recorded = driver.own(driver.events, event);
    Stream& queue = driver.stream(stream);
    recorded.time = std::make_shared<uint64_t>();
    auto stamp = [&driver, time = recorded.time] {
      *time = driver.statistics.total().instructions;
      return Footprints();
    };
    driver.submit(queue, {"cuEventRecord", {}, stamp});
    recorded.clock = queue.clock;
  });
}

CUresult cuEventQuery(CUevent event) {
  return call(__func__, Needs::Context, [&](Driver& driver) { require_ready(driver, driver.events[event].clock); });
}

CUresult cuEventSynchronize(CUevent event) {
  return call(__func__, Needs::Context, [&](Driver& driver) { driver.scheduler.wait(driver.events[event].clock); });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    auto ticks = static_cast<int64_t>(time_of(driver, end) - time_of(driver, start));
    non_null(milliseconds) = static_cast<float>(static_cast<double>(ticks) / kTicksPerMillisecond);
  });
}

}  // namespace craton::sim
