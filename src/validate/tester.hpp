#pragma once

#include "sketch/model/sketch.hpp"
#include "validate/rules.hpp"

namespace statsreduce {

/// The ε-tester. It rejects only with a witness, so it never rejects a valid tree. `dtd_file`, if given, stands in
/// for the DTDs that the shards' DOCTYPEs named.
Verdict test_validity(const SketchData& sketch, const std::string& dtd_file, double confidence);

}  // namespace statsreduce
