// A sanitized build is unoptimised, and would spend a fifth of its time in the layers of calls
// within these. It links this file first, so its optimised and equally sanitized copies are kept.
#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// NOLINTBEGIN(bugprone-std-namespace-modification): nothing is specialised
template class std::basic_string<char>;
template class std::basic_string_view<char>;
template class std::map<std::string, std::string>;
template class std::vector<double>;
template class std::vector<std::string>;

template std::string::basic_string(const char*, const std::allocator<char>&);
template bool std::operator==(const std::string&, const char*);

// CLI11 looks for each flag among the earlier ones.
using Names = std::vector<std::string>::const_iterator;
template Names std::find(Names, Names, const std::string&);
// NOLINTEND(bugprone-std-namespace-modification)
