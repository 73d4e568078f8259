#pragma once

#include "statistics/interval.hpp"

// Bounds that hold for any distribution.

namespace statsreduce {

/// A bound on the L1 error of `groups` shares from `units` equal units. `weighted` adds the term for sums.
double l1_bound(double groups, double units, double confidence, bool weighted);

/// Hoeffding: how far any of `shares` shares, each from `trials` trials, can be off.
double share_bound(double shares, double trials, double confidence);

/// Hoeffding and McDiarmid: how far an L1 distance between samples of these sizes can be from its mean.
double distance_bound(double size_a, double size_b, double confidence);

/// ε_k = √(2(1 − γ)λ/(γn)) + 2λ/(3γn), or 0 if nothing is discarded. The paper's factor γ cancels in the scaling.
double sampling_error(double ratio, double records, double confidence);

/// The counts that could have given `sampled` at this ratio. It is ε_k·n, with the count itself in place of n.
Range count_before_sampling(double sampled, double ratio, double confidence);

}  // namespace statsreduce
