// Gate, warm up, and sample until a rule says stop.
#pragma once

#include <stdexcept>

#include <gpubench/sampling.hpp>

#include "src/worker/sampling/thermal_gate.hpp"

namespace gpubench {

struct Measurement {
  std::vector<double> samples_us;
  Times times;
  SamplingRecord record;
  Conditions conditions;
  std::vector<std::string> warnings;
};

// Each setting from `first` if it is there, else from `second`.
Sampling merged(const Sampling& first, const Sampling& second);

double noise_percent_of(const Sampling& settings);

// A sample that is NaN, infinite or negative. It fails its case.
class BadSample : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Rounds the sample to nanoseconds. Throws BadSample.
double accepted_sample(double sample_us);

struct SamplerSetup {
  Timer& timer;
  Clock& clock;
  ThermalGate& gate;
  ProgressListener listener;
  Sampling settings;
  double default_max_time_s;  // for the interval rule; nvbench's and primbench's have their own
  std::int64_t turns = 1;     // the count of samples is a multiple, unless --iters gives it
  double min_time_s = 0;      // before a rule may stop it
  // Samples may fall equally often on two times this far apart. No number of them then narrows the
  // median's interval, so a margin of this size is accepted, unless the settings give a precision.
  double mode_gap_us = 0;
  bool takes_mean = false;  // in place of the median, for times that swing
};

Measurement take_samples(const SamplerSetup& setup);

}  // namespace gpubench
