// The memory on both sides of each buffer. A write outside a buffer changes its bands, and a read
// outside it brings their poison into the result.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/worker/case/buffers.hpp"
#include "src/worker/checks/digest.hpp"

namespace gpubench {

// No one value spoils every result: a maximum ignores NaN, and NaN stays NaN under an update in
// place. Integers have no NaN, so their bands hold extreme values and zero.
enum class BandPoison { nan, huge, huge_negative, ordinary };

struct GuardBand {
  const CaseBuffer* buffer;
  bool is_after;
  int salt;  // makes the bands differ, so that a copy from one into another shows

  ByteRange range() const;
};

class GuardBands {
 public:
  GuardBands(Place place, const Buffers& buffers, Digester& digester);

  // Empty under a sanitizer, or if the body has no buffers.
  const std::vector<GuardBand>& all() const { return bands_; }

  BandPoison poison() const { return poison_; }
  void fill(BandPoison poison);
  void fill_one(const GuardBand& band, BandPoison poison) const;

  // Says where a call has written since the last fill(), if anywhere.
  std::optional<std::string> stray_write();

  // "past the end of input 'x'"
  std::string place_text(const GuardBand& band) const;

 private:
  std::uint64_t digest();
  std::optional<std::string> stray_write_in(const GuardBand& band) const;

  Place place_;
  const Buffers& buffers_;
  Digester& digester_;
  std::vector<GuardBand> bands_;
  BandPoison poison_ = BandPoison::nan;
  std::uint64_t intact_digest_ = 0;
};

}  // namespace gpubench
