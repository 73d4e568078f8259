#pragma once

#include "base/exact_sum.hpp"

// How far numbers lie apart, from their exact sum and that of their squares. Nothing is lost to cancellation, even for
// times that differ only in their last digit.

namespace statsreduce {

/// Σ(x − centre)².
double squares_about(double centre, const ExactSum& sum, const ExactSum& squares, double count);

/// With count − 1 below the line, as in SQL. Missing for fewer than two numbers.
Number standard_deviation(const ExactSum& sum, const ExactSum& squares, double count);

}  // namespace statsreduce
