// The process behind Cleanup.
#include <unistd.h>

#include <chrono>
#include <iostream>
#include <ranges>
#include <set>
#include <thread>

#include <gpubench/console.hpp>

#include "suites/storage/commands.hpp"
#include "suites/storage/parallel.hpp"
#include "suites/storage/s3_store.hpp"

namespace gpubench::storage {
namespace {

constexpr int removing_threads = 16;
constexpr double hurried_stall_s = 2;
constexpr std::chrono::seconds time_for_last_requests(1);

struct CleanupOrders {
  std::set<Leftover> leftovers;
  bool is_hurried = false;
  bool was_cut_short = true;
};

// Returns when the run has ended.
CleanupOrders read_cleanup_orders(const fs::path& root) {
  CleanupOrders orders;
  const std::string inside = (root / "").string();
  std::string head;
  std::string upload_id;
  while (std::getline(std::cin, head, '\0') && std::getline(std::cin, upload_id, '\0') &&
         !std::cin.eof() && head.size() >= 2) {
    const Leftover leftover{static_cast<Leftover::Kind>(head[1]), head.substr(2), upload_id};
    switch (static_cast<CleanupOrder>(head[0])) {
      case CleanupOrder::add:
        if (leftover.path.starts_with(inside)) {
          orders.leftovers.insert(leftover);
        }
        break;
      case CleanupOrder::forget:
        orders.leftovers.erase(leftover);
        break;
      case CleanupOrder::keep_files:
        std::erase_if(orders.leftovers,
                      [](const Leftover& one) { return one.kind != Leftover::Kind::upload; });
        break;
      case CleanupOrder::hurry:
        orders.is_hurried = true;
        break;
      case CleanupOrder::finish:
        orders.was_cut_short = false;
        break;
    }
  }
  return orders;
}

void remove_leftovers(const fs::path& root, const CleanupOrders& orders) {
  Progress progress([](const std::string& /*text*/) {});  // so Ctrl-C does not stop it
  std::unique_ptr<Store> store;
  if (orders.is_hurried) {
    S3Settings settings = s3_settings_from_environment();
    settings.max_attempts = 1;
    settings.stall_s = std::min(settings.stall_s, hurried_stall_s);
    store = open_s3_store(root, settings, progress);
  } else {
    // A server may still be storing the objects that the run sent last, and would do so after their
    // removal.
    if (orders.was_cut_short && is_s3(root)) {
      std::this_thread::sleep_for(time_for_last_requests);
    }
    store = open_store(root, progress);
  }
  // In reverse order, a folder comes after those within it.
  for (const auto kind : {Leftover::Kind::upload, Leftover::Kind::file, Leftover::Kind::folder}) {
    std::vector<Leftover> chosen;
    std::ranges::copy_if(orders.leftovers | std::views::reverse, std::back_inserter(chosen),
                         [&](const Leftover& one) { return one.kind == kind; });
    for_each_piece(store->cancellation(), std::ssize(chosen), 1,
                   kind == Leftover::Kind::folder ? 1 : removing_threads,
                   [&](int /*thread*/, std::int64_t number, std::int64_t /*count*/) {
                     store->remove(chosen[number]);
                   });
  }
}

ExitCode clean_up(const Arguments& /*arguments*/) {
  std::string root;
  if (isatty(STDIN_FILENO) != 0 || !std::getline(std::cin, root, '\0') || std::cin.eof()) {
    throw UsageError("only the other storage commands use this one");
  }
  const CleanupOrders orders = read_cleanup_orders(root);
  try {
    if (!orders.leftovers.empty()) {
      remove_leftovers(root, orders);
    }
  } catch (const std::runtime_error& error) {
    print_note("warning: files or unfinished uploads of this run may be left, such as " +
               orders.leftovers.rbegin()->path + "; " + error.what());
    return ExitCode::machine;
  }
  return ExitCode::done;
}

}  // namespace

Subcommand cleanup_command() {
  return {cleanup_command_name,
          "Internal: the other commands start it, to remove their temporary files",
          {},
          clean_up};
}

}  // namespace gpubench::storage
