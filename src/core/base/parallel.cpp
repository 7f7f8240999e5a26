#include "core/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <future>
#include <mutex>
#include <vector>

namespace bayesift {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPollInterval{50};
constexpr double kTicksPerTask = 1 << 24;

struct Stopping : std::exception {};

}  // namespace

class Team {
 public:
  Team(const Executor& executor, Index count, const Task& task)
      : executor_(executor), count_(count), task_(task) {}

  void run() {
    std::vector<std::future<void>> helpers;
    guard([&] {
      for (int index = 1; index < std::min<Index>(executor_.threads, count_); ++index) {
        helpers.push_back(std::async(std::launch::async, [this, index] { work(index); }));
      }
    });
    work(0);
    for (const std::future<void>& helper : helpers) {
      while (helper.wait_for(kPollInterval) != std::future_status::ready) {
        guard([this] { poll(); });
      }
    }
    helpers.clear();
    if (failure_) std::rethrow_exception(failure_);
  }

  void record(double share, bool on_calling_thread) {
    ticks_.fetch_add(static_cast<std::int64_t>(share * kTicksPerTask), std::memory_order_relaxed);
    if (stopping_) throw Stopping();
    if (on_calling_thread && Clock::now() >= next_poll_) poll();
  }

 private:
  void work(int index) {
    guard([&] {
      Worker worker(*this, index);
      for (Index task = next_task_++; task < count_; task = next_task_++) {
        worker.reported_ = 0.0;
        task_(task, worker);
        worker.advance(1.0 - worker.reported_);
      }
    });
  }

  void poll() {
    if (stopping_ || !executor_.poll) return;
    executor_.poll(static_cast<double>(ticks_) / kTicksPerTask / static_cast<double>(count_));
    next_poll_ = Clock::now() + kPollInterval;
  }

  template <class Action>
  void guard(const Action& action) {
    try {
      action();
    } catch (...) {
      const std::lock_guard<std::mutex> lock(failure_mutex_);
      if (!failure_) failure_ = std::current_exception();
      stopping_ = true;
    }
  }

  const Executor& executor_;
  const Index count_;
  const Task& task_;
  std::atomic<Index> next_task_{0};
  std::atomic<std::int64_t> ticks_{0};
  std::atomic<bool> stopping_{false};
  Clock::time_point next_poll_ = Clock::now() + kPollInterval;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
};

void Worker::advance(double share) {
  reported_ += share;
  team_.record(share, index_ == 0);
}

void parallel_for(const Executor& executor, Index count, const Task& task) {
  Team(executor, count, task).run();
}

}  // namespace bayesift
