// How a struct becomes JSON. Its static fields() names each key once, for writing and for reading:
//
//   static void fields(auto& self, auto&& field) { field("median", self.median, Required{}); }
//
// An enum has a names_of() instead. src/io/codec.hpp does the rest.
#pragma once

namespace gpubench {

// Marks a key that is always written and must be present. Others are left out when empty.
struct Required {};

}  // namespace gpubench
