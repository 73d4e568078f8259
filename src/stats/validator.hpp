#pragma once

#include "sketch/pass.hpp"
#include "stats/validity.hpp"

// `validate --exact`: every node, as it streams by.

namespace statsreduce {

std::unique_ptr<PieceReader> make_validator(const SiteReading& reading, const SketchData& leaves);

/// Joins the containers that pieces and leaves cut apart, and gives the verdict.
Verdict verdict_of(Partial& pass);

}  // namespace statsreduce
