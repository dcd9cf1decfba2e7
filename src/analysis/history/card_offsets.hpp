// How much of each value in a series is due to the card that measured it. All values are
// logarithms.
#pragma once

#include <span>
#include <vector>

namespace gpubench {

// Whether most values come from cards that have enough of them for offsets_by_card().
bool cards_recur(std::span<const std::size_t> cards);

// One offset for each value, the same for all of a card's. Cards are only set against those that
// they took turns with: one that replaces another for good cannot be told from a step, and stays
// one.
std::vector<double> offsets_by_card(std::span<const double> values,
                                    std::span<const std::size_t> cards, double deviation);

// For cards that are seldom seen twice: in proportion to how far each one's ceiling lies from the
// usual, by a factor that is fitted.
std::vector<double> offsets_by_ceiling(std::span<const double> values,
                                       std::span<const double> ceilings, double deviation);

}  // namespace gpubench
