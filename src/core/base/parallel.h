// The package's only use of threads.
#pragma once

#include <functional>

#include "core/base/views.h"

namespace bayesift {

struct Executor {
  int threads = 1;
  // Called on the calling thread about twenty times a second with the share of work done.
  // It stops the work by throwing.
  std::function<void(double)> poll;
};

class Team;

// A thread's handle on a running loop.
class Worker {
 public:
  Worker(Team& team, int index) : team_(team), index_(index) {}
  // In [0, threads): selects scratch space. No result may depend on it.
  int index() const { return index_; }
  // Reports a further share, in [0, 1], of the current task. Throws once the loop is stopping,
  // so a long task must call it often.
  void advance(double share);

 private:
  friend class Team;
  Team& team_;
  int index_;
  double reported_ = 0.0;
};

using Task = std::function<void(Index, Worker&)>;

// Runs task(0) ... task(count - 1) on the calling thread and threads - 1 others, all joined before
// it returns. The first exception stops the rest and is rethrown.
void parallel_for(const Executor& executor, Index count, const Task& task);

}  // namespace bayesift
