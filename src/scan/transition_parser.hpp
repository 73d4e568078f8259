#pragma once

#include <string_view>

#include "scan/automaton.hpp"

namespace statsreduce {

/// The length of the run of markup at the start of `text`, read from `state`; 0 if it does not end within `text`.
/// A run takes in further tags, and the white space before them, while it fits one compare. With `stop_at_include`,
/// it never takes in an XInclude element.
std::size_t measure_markup(const State& state, std::string_view text, bool stop_at_include);

/// Checks a run that `measure_markup` found, and works out what it does. Throws `SyntaxError`.
Transition parse_transition(Automaton& automaton, State& from, std::string_view markup);

/// Whether `text` starts with the start tag of an element whose local name is `include`.
bool starts_include(std::string_view text);

}  // namespace statsreduce
