#include "statistics/tail_bounds.hpp"

#include <numbers>

namespace statsreduce {
namespace {

/// λ = ln(2/δ_k), when the sampling stages together may use half of δ.
double sampling_lambda(double confidence) { return std::log(2 / ((1 - confidence) / 8)); }

}  // namespace

double l1_bound(double groups, double units, double confidence, bool weighted) {
  const double lambda = groups * std::numbers::ln2 - std::log(1 - confidence);
  return std::min(2.0, std::sqrt(2 * lambda / units) + (weighted ? 4 * lambda / (3 * units) : 0));
}

double share_bound(double shares, double trials, double confidence) {
  return std::min(1.0, std::sqrt(std::log(2 * shares / (1 - confidence)) / (2 * trials)));
}

double distance_bound(double size_a, double size_b, double confidence) {
  return std::sqrt(2 * std::log(2 / (1 - confidence)) * (1 / size_a + 1 / size_b));
}

double sampling_error(double ratio, double records, double confidence) {
  const double lambda = sampling_lambda(confidence);
  return ratio >= 1 || records == 0
             ? 0
             : std::sqrt(2 * (1 - ratio) * lambda / (ratio * records)) + 2 * lambda / (3 * ratio * records);
}

/// Bernstein: |x − γf| ≤ √(2γ(1 − γ)fλ) + 2λ/3, solved for f.
Range count_before_sampling(double sampled, double ratio, double confidence) {
  if (ratio >= 1) return {sampled, sampled};
  const double lambda = sampling_lambda(confidence);
  const double spread = std::sqrt((1 - ratio) * lambda / 2);
  const auto root = [&](double slack) { return std::sqrt(spread * spread + std::max(0.0, sampled + slack)); };
  return {std::max(sampled, std::pow(root(-2 * lambda / 3) - spread, 2) / ratio),
          std::pow(root(2 * lambda / 3) + spread, 2) / ratio};
}

}  // namespace statsreduce
