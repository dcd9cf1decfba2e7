#include "suites/jacobi/thread_pool.hpp"

namespace gpubench::jacobi {
namespace {

struct OtherThreadFailed {};

}  // namespace

ThreadPool::ThreadPool(int size) : size_(size) {
  try {
    for (int thread = 1; thread < size; ++thread) {
      threads_.emplace_back([this, thread] { thread_main(thread); });
    }
  } catch (...) {
    shut_down();
    throw;
  }
}

ThreadPool::~ThreadPool() {
  shut_down();
}

void ThreadPool::shut_down() {
  job_ = nullptr;
  ++job_count_;
  job_count_.notify_all();
}

void ThreadPool::thread_main(int thread) {
  for (int jobs_done = 0;; ++jobs_done) {
    job_count_.wait(jobs_done);
    if (job_ == nullptr) {
      return;
    }
    run_job(thread);
  }
}

void ThreadPool::run_job(int thread) {
  try {
    (*job_)(thread);
  } catch (...) {
    if (!has_failed_.exchange(true)) {
      failure_ = std::current_exception();
    }
  }
  --busy_;
}

void ThreadPool::run(const Job& job) {
  job_ = &job;
  busy_ = size_;
  arrivals_ = 0;
  has_failed_ = false;
  ++job_count_;
  job_count_.notify_all();
  run_job(0);
  while (busy_ > 0) {
    std::this_thread::yield();
  }
  if (has_failed_) {
    std::rethrow_exception(failure_);
  }
}

// It spins, as OpenMP's barriers do: waking a thread takes longer than a small sweep.
void ThreadPool::barrier() {
  const std::int64_t all_arrived = (arrivals_++ / size_ + 1) * size_;
  while (arrivals_ < all_arrived) {
    if (has_failed_) {
      throw OtherThreadFailed{};
    }
    std::this_thread::yield();
  }
}

}  // namespace gpubench::jacobi
