// Threads that last as long as a solver, since a fresh one's first launch takes milliseconds.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace gpubench::jacobi {

class ThreadPool {
 public:
  using Job = std::function<void(int thread)>;

  // Thread 0 is the calling thread.
  explicit ThreadPool(int size);
  ThreadPool(const ThreadPool&) = delete;
  ~ThreadPool();

  int size() const { return size_; }

  // Runs the job on every thread, and waits for them. Rethrows the first exception of any.
  void run(const Job& job);

  // Within a job: waits for all threads. Throws if another one has failed.
  void barrier();

 private:
  void thread_main(int thread);
  void run_job(int thread);
  void shut_down();

  int size_;
  const Job* job_ = nullptr;  // null tells the threads to end
  std::atomic<int> job_count_ = 0;
  std::atomic<int> busy_ = 0;
  std::atomic<std::int64_t> arrivals_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;
};

}  // namespace gpubench::jacobi
