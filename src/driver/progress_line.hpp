// Progress on standard error: a line that is redrawn on a terminal, and plain lines elsewhere.
#pragma once

#include <string>

#include "src/model/results.hpp"
#include "src/protocol/progress.hpp"

namespace gpubench {

class ProgressLine {
 public:
  // `title` names the round, if there are several. With a count of 0, none is shown.
  ProgressLine(std::string title, std::size_t case_count);
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(const std::string& id, const Progress& progress) const;
  void finish_case(const CaseResult& result);

 private:
  std::string counter() const;
  std::string coloured(const std::string& text, int colour) const;

  std::string title_;
  std::size_t case_count_;
  std::size_t finished_ = 0;
  double began_s_;

  bool uses_colour_;
};

}  // namespace gpubench
