#include "api/pass_messages.hpp"

#include "base/fail.hpp"
#include "base/text.hpp"

namespace statsreduce {
namespace {

std::string closing_summary(const Outline& outline, const Costs& costs, double seconds, std::size_t ranks) {
  const auto bytes = static_cast<double>(outline.input_bytes());
  std::string text =
      fmt::format("Read {} of XML in {:.2f} s ({}/s).", format_bytes(bytes), seconds, format_bytes(bytes / seconds));
  if (costs.resumed_parts > 0)
    text += fmt::format(" Resumed {} from the checkpoint.", count_of(costs.resumed_parts, "part"));
  if (ranks > 1) {
    text +=
        fmt::format(" Slowest of {} ranks: rank {}, {:.2f} s. Reduction: {:.2f} s, {} in {}, the largest {}.", ranks,
                    costs.slowest_rank, costs.slowest_seconds, std::max(0.0, seconds - costs.slowest_seconds),
                    format_bytes(static_cast<double>(costs.message_bytes)), count_of(costs.messages, "message"),
                    format_bytes(static_cast<double>(costs.largest_message)));
  }
  return text;
}

}  // namespace

Listener& PassMessages::nobody() {
  static Listener deaf;
  return deaf;
}

void PassMessages::report(const Outline& outline, const Costs& costs, double seconds) const {
  for (const std::string& why : outline.left_out) warn("Left out: " + why);
  if (outline.shards.empty()) {
    fail(Fault::input, "there is no XML to read: {} passed over as hidden or not XML, {} left out{}",
         count_of(outline.passed_over, "file"), outline.left_out.size(),
         outline.unread.count > 0 ? ". " + outline.unread.note() : "");
  }
  for (const std::string& sentence : outline.notes()) note(sentence);
  note(closing_summary(outline, costs, seconds, ranks_));
}

}  // namespace statsreduce
