// Several processes that work as one, on Open MPI. Its library is loaded only then.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include <gpubench/benchmark.hpp>

namespace gpubench {

// The processes that run a case together. Use it from one thread. Every rank must make the same
// calls in the same order.
class Ranks {
 public:
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  virtual ~Ranks() = default;

  // This process by itself, whatever started it.
  static const Ranks& alone();

  // This process's rank, from 0 to count() - 1.
  virtual int own() const = 0;
  virtual int count() const = 0;
  bool is_first() const { return own() == 0; }

  // Whether these ranks are MPI_COMM_WORLD.
  virtual bool are_all_processes() const = 0;

  // Waits for all ranks. It sleeps meanwhile, and ends this rank's case if another's has failed.
  virtual void barrier() const = 0;

  // Gives every rank the bytes of all, by rank. It waits as barrier() does.
  virtual std::vector<std::string> gather(std::string_view bytes) const = 0;

  // Replaces each value by its sum over the ranks. This and the next are for timed code: they make
  // MPI's blocking call, and nothing else.
  virtual void sum(std::span<double> values) const = 0;

  // Sends `bytes` to rank `to`, and receives as many from rank `from`.
  virtual void send_and_receive(const void* sent, int to, void* received, int from,
                                std::size_t bytes) const = 0;

  // Whether this MPI is CUDA- or ROCm-aware, so that those pointers may be to a GPU's memory.
  virtual bool takes_gpu_memory() const = 0;

  // One T for as long as these ranks last, such as another library's communicator. Unlike a case's
  // memo, it is never dropped on one rank alone.
  template <class T>
  T& memo() const {
    std::shared_ptr<void>& held = memos_[typeid(T)];
    if (!held) {
      held = std::make_shared<T>(*this);
    }
    return *static_cast<T*>(held.get());
  }

 protected:
  using Memos = std::map<std::type_index, std::shared_ptr<void>>;
  Memos& memos() const { return memos_; }

 private:
  mutable Memos memos_;
};

// The processes and GPUs of a case.
struct Placement {
  const Ranks* ranks = &Ranks::alone();
  std::vector<int> gpus;    // those of --device, in order; with in_processes(), this rank's alone
  int most_on_one_gpu = 1;  // ranks
};

// Met where Open MPI's library loads.
Need open_mpi();

}  // namespace gpubench
