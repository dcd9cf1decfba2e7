// The cases of training, and what they share with the checkpoint's.
#pragma once

#include <gpubench/case.hpp>

#include "suites/storage/training.hpp"

namespace gpubench::storage {

// For use before the run, which may take hours. Every rank calls it.
void warn_of_broken_rules(const Training& training);

// The parameters of the case that would repeat this run.
Point params_of(const Training& training);

// The categories, and `quick`.
Values case_categories();

// Throws UsageError unless it is a folder that exists, or lies in a bucket that the key may list,
// and MachineError if that bucket's server does not answer.
void require_location(const std::string& folder);

// Removes the case's temporary files, and warns if some are left.
void finish_cleanup(Case& c, Store& store, Progress& progress);

}  // namespace gpubench::storage
