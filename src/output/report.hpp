#pragma once

#include <span>
#include <string>

#include "output/answers.hpp"
#include "sketch/sketch.hpp"

namespace statsreduce {

/// One page that needs no network and runs no script. Each outcome's `command` must be a whole command line.
std::string render_report(const SketchData& sketch, const std::string& title, std::span<const Outcome> outcomes);

}  // namespace statsreduce
