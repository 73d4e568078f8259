#pragma once

#include <functional>
#include <string_view>

#include "sketch/model/sketch.hpp"

namespace statsreduce {

/// On the root of every sample.
constexpr std::string_view kSampleNamespace = R"( xmlns:sr="urn:statsreduce")";

/// Writes the kept records as well-formed XML, each within its ancestors, and with `sr:weight`: the number of records
/// that it stands for. Context that was not itself drawn has the weight 0. Several documents get one root, `sr:sample`.
void write_sample_xml(const SketchData& sketch, const std::function<void(std::string_view)>& write);

}  // namespace statsreduce
