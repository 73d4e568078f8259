#include "outline/xml_pass.hpp"

namespace statsreduce {
namespace {

class OnlyOutline final : public UnitConsumer {
 public:
  explicit OnlyOutline(UnitReader& /*units*/) {}

  void on_unit(const Unit& /*unit*/) override {}
  void on_small_records(std::span<const SmallRecord> /*records*/, const Splitter& /*splitter*/) override {}
  static Outline finish(Outline&& outline) { return std::move(outline); }
};

class ReadsNothing final : public PieceReader {
 public:
  std::optional<Cut> read(const Piece& /*piece*/) override { return std::nullopt; }
  Partial take() override { return box(Outline()); }
};

}  // namespace

std::unique_ptr<PieceReader> make_outline_reader(const PassSettings& settings) {
  return std::make_unique<XmlPieceReader<OnlyOutline>>(settings);
}

PassOf<Outline> outline_pass() { return {{make_outline_reader, nullptr, std::nullopt}}; }

PassOf<Outline> inclusion_pass() {
  const auto make_reader = [](const PassSettings& settings) -> std::unique_ptr<PieceReader> {
    if (settings.find_included) return make_outline_reader(settings);
    return std::make_unique<ReadsNothing>();
  };
  return {{make_reader, nullptr, std::nullopt}};
}

}  // namespace statsreduce
